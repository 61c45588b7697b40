// The tree of calls, merged by method for the flame graph.
/* exported buildFlames, callsThrough */

/** @param {Pair} frame */
function methodName([text, owner]) {
    return owner === "mark" ? text : text.replace(/(?<=.)(\(.*|\+0x.*)/, "").replace(/\/(0x)?[\da-f]+(?=\.)/, "");
}

/**
 * For each call, whether the query finds its frame or that of one of its callers.
 * @param {CallTree} stacks
 * @param {Query} query
 */
function callsThrough(stacks, query) {
    const isFound = stacks.frames.map((frame) =>
        query.finds(searchKey(frame[0])) || query.findsName(methodName(frame)));
    const through = [!query.text];
    for (let i = 0; i < stacks.calls.length; i += 2) {
        through.push(through[through.length - stacks.calls[i]] || isFound[stacks.calls[i + 1]]);
    }
    return through;
}

/**
 * A flame stands for the calls of one method by the same callers, whatever their lines. There can be 300,000, so they
 * are numbers into flat arrays. Flame 0 is the root, and a caller has a lower number than what it calls.
 * @param {CallTree} stacks
 */
function buildFlames(stacks) {
    /** @type {Map<string, number>} */
    const firstFrames = new Map();
    const methods = stacks.frames.map(([text, owner], frame) => {
        const name = methodName([text, owner]);
        if (!firstFrames.has(name)) firstFrames.set(name, frame);
        return {name, frame: firstFrames.get(name) ?? frame};
    });
    const size = stacks.calls.length / 2 + 1;
    const [ofCall, frame, caller, firstCallee, sibling] = Array.from({length: 5}, () => new Int32Array(size));
    const count = new Float64Array(size);
    let flames = 1;
    for (let call = 1; call < size; call++) {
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
        size: flames,
        ofCall,
        caller,
        count,
        name: (/** @type {number} */ flame) => flame ? methods[frame[flame]].name : "all threads",
        owner: (/** @type {number} */ flame) => flame ? stacks.frames[frame[flame]][1] : "root",
        /**
         * Those with a count, largest first.
         * @param {number} flame
         */
        callees(flame) {
            const found = [];
            for (let each = firstCallee[flame]; each; each = sibling[each]) {
                if (count[each]) found.push(each);
            }
            return found.sort((a, b) => count[b] - count[a] || a - b);
        },
    };
}
