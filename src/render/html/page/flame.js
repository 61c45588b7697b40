// The flame graph: the oldest frames at the top, and each box as wide as its share of the threads or the time.
/* exported flameGraph */

const FLAME = {rowHeight: 20, narrowest: 0.002, mostBoxes: 3000, shownCallers: 3};

/**
 * A flame stands for the calls of one method by the same callers, whatever their lines. There can be 300,000, so they
 * are numbers into flat arrays. Flame 0 is the root, and a caller has a lower number than what it calls.
 * @param {CallTree} stacks
 */
function buildFlames(stacks) {
    /** @type {Map<string, number>} */
    const firstFrames = new Map();
    const methods = stacks.frames.map(([text, owner], frame) => {
        const name = owner === "mark" ? text : text.replace(/(?<=.)(\(.*|\+0x.*)/, "").replace(/\/(0x)?[\da-f]+/, "");
        if (!firstFrames.has(name)) firstFrames.set(name, frame);
        return {name, frame: firstFrames.get(name) ?? frame};
    });
    const size = stacks.calls.length / 2 + 1;
    const [ofCall, frame, caller, firstCallee, sibling] = Array.from({length: 5}, () => new Int32Array(size));
    const count = new Float64Array(size);
    for (let call = 1, flames = 1; call < size; call++) {
        const above = ofCall[call - stacks.calls[2 * call - 2]];
        const method = methods[stacks.calls[2 * call - 1]].frame;
        let flame = firstCallee[above];
        while (flame && frame[flame] !== method) flame = sibling[flame];
        if (!flame) {
            flame = flames++;
            frame[flame] = method;
            caller[flame] = above;
            sibling[flame] = firstCallee[above];
            firstCallee[above] = flame;
        }
        ofCall[call] = flame;
    }
    return {
        ofCall,
        caller,
        count,
        name: (/** @type {number} */ flame) => flame ? methods[frame[flame]].name : "all threads",
        owner: (/** @type {number} */ flame) => flame ? stacks.frames[frame[flame]][1] : "root",
        /**
         * Those with a count above `least`, largest first.
         * @param {number} flame
         * @param {number} least
         */
        callees(flame, least) {
            const found = [];
            for (let each = firstCallee[flame]; each; each = sibling[each]) {
                if (count[each] > least) found.push(each);
            }
            return found.sort((a, b) => count[b] - count[a] || a - b);
        },
    };
}

/**
 * @param {CallTree} stacks
 * @param {(count: number) => string} countText
 * @param {(leadsThrough: (call: number) => boolean) => void} onZoom
 */
function flameGraph(stacks, countText, onZoom) {
    const flames = buildFlames(stacks);
    const {caller, count} = flames;
    const canvas = el("div.flames");
    const status = el("p.status");
    const hint = "Callers stand above what they call. Click a frame to zoom in, and one above it to go back.";
    let query = "";

    /** @param {number} zoomed */
    function zoom(zoomed) {
        draw(zoomed);
        onZoom((call) => {
            let flame = zoomed && flames.ofCall[call];
            while (flame > zoomed) flame = caller[flame];
            return flame === zoomed;
        });
    }

    /**
     * @param {number} flame
     * @param {number} row
     * @param {number} left
     * @param {number} width
     */
    function box(flame, row, left, width) {
        const [name, owner] = [flames.name(flame), flames.owner(flame)];
        const isMatch = query && name.toLowerCase().includes(query);
        const isWhole = owner === "native" || owner === "mark" || width > 0.4;
        const label = isWhole ? name : name.split(".").slice(width > 0.1 ? -2 : -1).join(".");
        const view = button(`flame.${owner}${isMatch ? ".match" : ""}`, () => zoom(flame), width > 0.03 && label);
        view.style.cssText = `top:${row * FLAME.rowHeight}px;left:${100 * left}%;width:${100 * width}%`;
        const phrase = `${name}: ${countText(count[flame])}, ${percentText(count[flame], count[0])}`;
        view.ariaLabel = phrase;
        view.onmouseenter = view.onfocus = () => status.replaceChildren(el("code", phrase));
        return view;
    }

    /** @param {number} zoomed */
    function draw(zoomed) {
        const callers = [];
        for (let flame = zoomed; flame;) {
            flame = caller[flame];
            if (!flame || callers.length < FLAME.shownCallers) callers.unshift(flame);
        }
        const boxes = callers.map((flame, row) => box(flame, row, 0, 1));
        boxes.forEach((view) => view.classList.add("caller"));
        const pending = [{flame: zoomed, row: callers.length, left: 0}];
        let rows = 0;
        for (const {flame, row, left} of pending) {
            boxes.push(box(flame, row, left, flame === zoomed ? 1 : count[flame] / count[zoomed]));
            rows = row + 1;
            let next = left;
            for (const callee of flames.callees(flame, count[zoomed] * FLAME.narrowest)) {
                if (pending.length < FLAME.mostBoxes) pending.push({flame: callee, row: row + 1, left: next});
                next += count[callee] / count[zoomed];
            }
        }
        canvas.style.height = `${rows * FLAME.rowHeight}px`;
        canvas.replaceChildren(...boxes);
    }

    canvas.onmouseleave = () => status.replaceChildren(hint);
    status.append(hint);
    return {
        view: el("div.card", el("div.scroller", canvas), status),
        /**
         * Shows just these threads, from the root.
         * @param {{call: number, matches: number}[]} groups
         * @param {string} highlighted
         */
        show(groups, highlighted) {
            count.fill(0);
            for (const group of groups) count[flames.ofCall[group.call]] += group.matches;
            for (let flame = count.length - 1; flame; flame--) count[caller[flame]] += count[flame];
            query = highlighted;
            zoom(0);
        },
    };
}
