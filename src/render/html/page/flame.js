// The flame graph: the oldest frames at the top, and each box as wide as its share of the threads or the time.
/* exported flameGraph */

const FLAME = {rowHeight: 20, letterWidth: 6.7, narrowest: 0.002, mostBoxes: 3000, shownCallers: 3};

/**
 * The longest form of the name that fits.
 * @param {string} name
 * @param {string} owner
 * @param {number} pixels
 */
function flameLabel(name, owner, pixels) {
    const letters = (pixels - 6) / FLAME.letterWidth;
    if (letters < 3) return "";
    if (owner === "native" || owner === "mark" || name.length <= letters) return name;
    const withClass = name.split(".").slice(-2).join(".");
    return withClass.length <= letters ? withClass : name.slice(name.lastIndexOf(".") + 1);
}

/**
 * Its zoom is "zoom" in the view. The caller watches that, and calls show(). The zoom is a flame, or the number of
 * flames plus the first of those that a hatched box stands for.
 * @param {CallTree} stacks
 * @param {(count: number) => string} countText
 * @param {string} meaning What the width of a box stands for.
 */
function flameGraph(stacks, countText, meaning) {
    const flames = buildFlames(stacks);
    const {caller, count} = flames;
    const [canvas, status, note] = [el("div.flames"), el("p.status.detail"), el("p.status.narrow")];
    const scroller = el("div.scroller", canvas);
    const reset = button("chip", () => zoom(0), "Zoom out");
    const card = el("div.card", el("div.caption", el("p.status", "Each box is a method, under the one that called it. ",
        `Its width is its share of the ${meaning}. Orange is code outside the JDK. Click a box to zoom in. `,
        el("span.keys", BOX_KEYS)), reset), scroller, status, note);
    const boxes = boxTree(canvas, "Flame graph");
    const zoom = zoomer("zoom", card, canvas);
    let [query, zoomed, pixels] = [readQuery(""), 0, 0];
    /** @type {?Set<number>} The only callees of the zoomed flame that are shown. */
    let narrowOnes = null;

    /** @param {number} amount */
    const share = (amount) => `${countText(amount)}, ${percentText(amount, count[0])}`;
    /** @param {number} flame */
    const describe = (flame) => `${flames.name(flame)}: ${share(count[flame])}`;

    /**
     * @typedef {object} Place
     * @property {number} flame The zoom that a click leads to.
     * @property {?HTMLElement} parent
     * @property {number} row
     * @property {number} left
     * @property {number} width
     * @property {number[]} [narrow] Of a hatched box.
     */

    /**
     * @param {Place} place
     * @param {string} classes
     * @param {string} label
     * @param {string} description
     */
    function addBox({flame, parent, row, left, width}, classes, label, description) {
        const box = button(`flame.${classes}`, () => zoom(flame), label);
        box.style.cssText = `top:${row * FLAME.rowHeight}px;left:${100 * left}%;width:${100 * width}%`;
        return boxes.add(box, parent, description, status);
    }

    /** @param {Place} place */
    function addFlame(place) {
        const [name, owner] = [flames.name(place.flame), flames.owner(place.flame)];
        const classes = owner + (query.text && query.findsName(name) ? ".match" : "");
        return addBox(place, classes, flameLabel(name, owner, place.width * pixels), describe(place.flame));
    }

    /** @param {Iterable<number>} some */
    const sumOf = (some) => [...some].reduce((sum, flame) => sum + count[flame], 0);

    /**
     * @param {Place} place
     * @param {number[]} narrow
     */
    function addHatched(place, narrow) {
        const phrase = `${counted(narrow.length, "call")} too narrow to draw`;
        addBox(place, "rest", place.width * pixels > 60 ? phrase : "", `${phrase}: ${share(sumOf(narrow))}`);
    }

    /** The root, and the nearest callers of the zoomed flame. Returns the row under them. */
    function addCallers() {
        const callers = [];
        for (let flame = zoomed; flame;) {
            flame = caller[flame];
            if (!flame || callers.length < FLAME.shownCallers) callers.unshift(flame);
        }
        /** @type {?HTMLElement} */
        let parent = null;
        for (const [row, flame] of callers.entries()) {
            parent = addFlame({flame, parent, row, left: 0, width: 1});
            parent.classList.add("caller");
        }
        return {parent, row: callers.length};
    }

    function draw() {
        /** @type {Place[]} */
        const pending = [{flame: zoomed, ...addCallers(), left: 0, width: 1}];
        const whole = narrowOnes ? sumOf(narrowOnes) : count[zoomed];
        let undrawn = 0;
        for (const place of pending) {
            if (place.narrow) {
                addHatched(place, place.narrow);
                undrawn += sumOf(place.narrow);
                continue;
            }
            const [parent, row] = [addFlame(place), place.row + 1];
            const narrow = [];
            let left = place.left;
            for (const flame of place.flame === zoomed && narrowOnes ? narrowOnes : flames.callees(place.flame)) {
                const width = count[flame] / whole;
                if (width > FLAME.narrowest && pending.length < FLAME.mostBoxes) {
                    pending.push({flame, parent, row, left, width});
                    left += width;
                } else {
                    narrow.push(flame);
                }
            }
            if (narrow.length) {
                pending.push({flame: flames.size + narrow[0], parent, row, left, width: sumOf(narrow) / whole, narrow});
            }
        }
        canvas.style.height = `${(pending[pending.length - 1].row + 1) * FLAME.rowHeight}px`;
        note.textContent = undrawn ? `Hatched boxes stand for calls that are too narrow to draw (${share(undrawn)}). ` +
            "Click one, or search, to see them." : count[zoomed] ? "" : "Nothing here matches.";
        canvas.onmouseleave = () => status.replaceChildren(visible(describe(zoomed)));
        status.replaceChildren(visible(describe(zoomed)));
        return /** @type {HTMLElement} */ (canvas.querySelector(":not(.caller)"));
    }

    new ResizeObserver(() => {
        if (pixels === canvas.clientWidth) return;
        pixels = canvas.clientWidth;
        boxes.redraw(draw);
    }).observe(scroller);
    return {
        card,
        /**
         * Draws just these stacks, under the zoom of the view.
         * @param {{call: number, matches: number}[]} groups
         * @param {Query} highlighted
         */
        show(groups, highlighted) {
            count.fill(0);
            for (const group of groups) count[flames.ofCall[group.call]] += group.matches;
            for (let flame = count.length - 1; flame; flame--) count[caller[flame]] += count[flame];
            const chosen = view.index("zoom", 2 * flames.size);
            const firstNarrow = chosen > flames.size ? chosen - flames.size : 0;
            zoomed = firstNarrow ? caller[firstNarrow] : chosen % flames.size;
            const callees = flames.callees(zoomed);
            narrowOnes = firstNarrow ? new Set(callees.slice(Math.max(callees.indexOf(firstNarrow), 0))) : null;
            [query, pixels] = [highlighted, canvas.clientWidth];
            reset.hidden = !chosen;
            boxes.redraw(draw);
            scroller.scrollTop = 0;
        },
        /** @param {number} call */
        isInZoom(call) {
            if (!zoomed && !narrowOnes) return true;
            let [flame, callee] = [flames.ofCall[call], 0];
            while (flame > zoomed) [flame, callee] = [caller[flame], flame];
            return flame === zoomed && (narrowOnes?.has(callee) ?? true);
        },
    };
}
