// Threads in groups with the same stack: searched, filtered by state, and as a flame graph.
/* exported showStacks */

const GROUPS_AT_ONCE = 12;
const NAMES_SHOWN = 200;

/**
 * @typedef {object} Group
 * @property {number} call
 * @property {number} count
 * @property {string} state
 * @property {number} occupation
 * @property {boolean} isVirtual
 * @property {[number, string][]} locks
 * @property {string|undefined} problem
 * @property {ThreadName[]} threads Maybe not all.
 * @property {ThreadName[]} matching
 * @property {number} matches
 */

/**
 * @param {StackData} stacks
 * @returns {Group[]}
 */
function readGroups(stacks) {
    return stacks.groups.map(([call, count, state, isVirtual, id, name, locks, occupation, problem], index) => {
        const names = stacks.names_from_last[stacks.groups.length - 1 - index];
        const threads = [{id, name}];
        for (let i = 0; i < names.length; i += 2) threads.push({id: Number(names[i]), name: String(names[i + 1])});
        return {call, count, state, isVirtual: isVirtual === 1, locks, occupation, problem,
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
 * A group matches whole by a frame or a lock, and otherwise thread by thread.
 * @param {StackData} stacks
 * @param {Group[]} groups
 * @param {string} query
 */
function matchGroups(stacks, groups, query) {
    const frameMatches = stacks.frames.map(([text]) => text.toLowerCase().includes(query));
    const callMatches = [!query];
    for (let i = 0; i < stacks.calls.length; i += 2) {
        callMatches.push(callMatches[callMatches.length - stacks.calls[i]] || frameMatches[stacks.calls[i + 1]]);
    }
    for (const group of groups) {
        const isWhole = callMatches[group.call] || group.locks.some(([, text]) => text.toLowerCase().includes(query));
        group.matching = isWhole ? group.threads :
            group.threads.filter((thread) => thread.name.toLowerCase().includes(query) || `#${thread.id}` === query);
        group.matches = isWhole ? group.count : group.matching.length;
    }
}

/**
 * @param {StackData} stacks
 * @param {Group} group
 */
function groupView(stacks, group) {
    const frames = framesOf(stacks, group.call);
    const [place] = frames.find(([text, owner]) => owner === "own" && !text.includes("$$Lambda")) ?? frames[0] ?? [""];
    const names = group.matching.slice(0, NAMES_SHOWN);
    const view = el("details.group", el("summary",
        el("b.count", numberText(group.matches)),
        el(`span.badge.${group.state}`, group.state),
        el("span.who", group.isVirtual && el("span.badge.virtual", "virtual"), " ",
            names.slice(0, 3).map(threadLabel).join(", "), group.matches > 3 && ", \u2026"),
        place ? frameLine(place, "own", []) : el("span.faint", "no Java frames")));
    view.addEventListener("toggle", () => {
        const more = group.matches - names.length;
        view.append(
            el("p.names", names.map((thread) => `${thread.name} #${thread.id}`.trim()).join(", "),
                more > 0 && ` and ${numberText(more)} more`),
            el("div.stack", ...frames.map(([text, owner], index) =>
                frameLine(text, owner, group.locks.filter(([frame]) => frame === index).map(([, lock]) => lock))),
            group.problem !== undefined && el("div.lock", `incomplete: ${group.problem}`)));
    }, {once: true});
    return view;
}

/**
 * @param {Group[]} groups
 * @param {(state: string) => void} choose
 */
function stateButtons(groups, choose) {
    const counts = new Map([["", 0]]);
    for (const group of groups) {
        for (const state of ["", group.state]) counts.set(state, (counts.get(state) ?? 0) + group.count);
    }
    const buttons = [...counts].sort((a, b) => b[1] - a[1]).map(([state, count], index) => button("chip", () => {
        buttons.forEach((each, place) => each.ariaPressed = String(place === index));
        choose(state);
    }, state || "All", " ", el("b", numberText(count))));
    buttons[0].ariaPressed = "true";
    return buttons;
}

/**
 * @param {StackData} stacks
 * @param {Group[]} groups
 */
function omissions(stacks, groups) {
    const unnamed = groups.reduce((sum, group) => sum + group.count - group.threads.length, 0);
    const parts = [];
    if (stacks.threads_left_out) parts.push(`${counted(stacks.threads_left_out, "thread")} with the rarest stacks`);
    if (unnamed) parts.push(`the names of ${counted(unnamed, "thread")}`);
    return el("p.note.omissions", parts.length > 0 &&
        `To stay small, this page leaves out ${parts.join(", and ")}. jloupe stack has them all.`);
}

/** @param {StackData} stacks */
function showStacks(stacks) {
    const groups = readGroups(stacks);
    const list = el("div.card.groups");
    let state = "";
    let query = "";
    let chosen = groups;

    /** @param {Group[]} shown */
    function showList(shown) {
        const threads = shown.reduce((sum, group) => sum + group.matches, 0);
        let drawn = 0;
        const more = button("more", () => {
            const next = shown.slice(drawn, drawn + Math.max(drawn, GROUPS_AT_ONCE));
            more.before(...next.map((group) => groupView(stacks, group)));
            drawn += next.length;
            more.hidden = drawn >= shown.length;
        }, "Show more");
        const summary = `${counted(threads, "thread")} in ${counted(shown.length, "group")}`;
        list.replaceChildren(el("p.status", summary), more);
        more.click();
    }

    const flames = flameGraph(stacks, (count) => counted(count, "thread"), (leadsThrough) =>
        showList(chosen.filter((group) => leadsThrough(group.call))));

    function update() {
        matchGroups(stacks, groups, query);
        chosen = groups.filter((group) => group.matches && (!state || group.state === state))
            .sort((a, b) => a.occupation - b.occupation || b.matches - a.matches);
        flames.show(chosen, query);
    }

    const search = searchBox("Search frames, locks, thread names or #id", (text) => {
        query = text;
        update();
    });
    const buttons = stateButtons(groups, (picked) => {
        state = picked;
        update();
    });
    section("stacks").append(el("div.controls", search, ...buttons), omissions(stacks, groups), flames.view, list);
    update();
}
