// Threads in groups with the same stack, and which of them a search finds.
/* exported readGroups, framesOf, matchGroups, threadLabel */

/**
 * @typedef {object} Thread
 * @property {?number} id
 * @property {string} name
 * @property {string[]} addresses Of the locks that its group shows as <various>, in their order.
 * @property {number[]} notes
 * @property {string} [key] For the search, which sets it.
 */

/**
 * @typedef {object} Group
 * @property {number} index
 * @property {number} call
 * @property {number} count
 * @property {string} state
 * @property {number} occupation
 * @property {boolean} isVirtual
 * @property {[number, string][]} locks
 * @property {number[]} notes Those that all its threads have.
 * @property {string|undefined} problem
 * @property {Thread[]} threads Maybe not all.
 * @property {Thread[]} matching
 * @property {number} matches
 * @property {string} [key]
 */

/**
 * @param {ThreadData} data
 * @returns {Thread}
 */
function readThread([id, name, ...rest]) {
    return {id, name, addresses: rest.flatMap((each) => typeof each === "string" ? [`0x${each}`] : []),
        notes: rest.flatMap((each) => typeof each === "number" ? [each] : [])};
}

/**
 * @param {StackData} stacks
 * @returns {Group[]}
 */
function readGroups(stacks) {
    return stacks.groups.map(([call, count, state, isVirtual, occupation, locks, notes, first, problem], index) => {
        const threads = first.concat(stacks.more_threads_from_last[stacks.groups.length - 1 - index]).map(readThread);
        return {index, call, count, state, isVirtual: isVirtual === 1, locks, notes, occupation, problem,
            threads, matching: threads, matches: count};
    });
}

/**
 * @param {StackData} stacks
 * @param {number} call
 * @returns {Pair[]} Youngest first.
 */
function framesOf(stacks, call) {
    const frames = [];
    for (; call; call -= stacks.calls[2 * call - 2]) frames.push(stacks.frames[stacks.calls[2 * call - 1]]);
    return frames;
}

/**
 * As the findings name it.
 * @param {Thread} thread
 * @param {Group} group
 */
function threadLabel({name, id}, group) {
    return (name ? `"${name}"` : group.isVirtual ? "virtual thread" : "thread") + (id === null ? "" : ` #${id}`);
}

/**
 * A group matches whole by its state, a frame, a lock or a wait, and otherwise thread by thread.
 * @param {StackData} stacks
 * @param {Group[]} groups
 * @param {Query} query
 */
function matchGroups(stacks, groups, query) {
    const through = callsThrough(stacks, query);
    const isNoteFound = stacks.notes.map((note) => query.finds(searchKey(note)));
    /** @param {Group|Thread} owner */
    const hasNote = (owner) => owner.notes.some((note) => isNoteFound[note]);
    for (const group of groups) {
        const isWhole = through[group.call] || query.state === group.state || hasNote(group) ||
            (group.isVirtual && query.text === "virtual") ||
            query.finds(group.key ??= [...group.locks.map(([, text]) => text), group.problem ?? ""].map(searchKey)
                .join("\n"));
        group.matching = isWhole ? group.threads : group.threads.filter((thread) => hasNote(thread) ||
            (query.listed.size > 0 && query.listed.has(searchKey(thread.name || `#${thread.id}`))) ||
            query.finds(thread.key ??= [searchKey(threadLabel(thread, group)),
                searchKey(`${thread.name} #${thread.id ?? ""}`), ...thread.addresses].join("\n")));
        group.matches = isWhole ? group.count : group.matching.length;
    }
}
