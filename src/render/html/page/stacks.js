// The threads as a flame graph and as a list. The search, the state and the zoom narrow both.
/* exported showStacks */

const GROUPS_AT_ONCE = 12;
const NAMES_SHOWN = 200;
const NOTES_SHOWN = 5;

/**
 * A frame with its method set apart from its package and place.
 * @param {Pair} frame
 */
function frameLine([text, owner]) {
    const parts = owner === "native" ? null : /^((?:[^.(]+\.)*?)([^.(]+\.[^.(]+)\((?:[^/]*\/)?(.*)\)$/.exec(text);
    return el(`div.frame.${owner}`, ...!parts ? [text] :
        [el("span.faint.package", breakable(parts[1])), breakable(parts[2]), " ",
            el("span.faint", breakable(parts[3]))]);
}

/**
 * @param {StackData} stacks
 * @param {Group} group
 * @param {Pair[]} frames
 */
function groupDetails(stacks, group, frames) {
    const names = group.matching.slice(0, NAMES_SHOWN);
    const more = group.matches - names.length;
    const notes = [...new Set([...group.notes, ...names.flatMap((thread) => thread.notes)])];
    const addresses = group.matches === 1 ? [...names[0].addresses] : [];
    const locks = group.locks.map(([frame, text]) =>
        ({frame, text: text.replace("<various>", () => `<${addresses.shift() ?? "various"}>`)}));
    /** @param {number} index */
    const locksAt = (index) =>
        locks.filter(({frame}) => frame === index).map(({text}) => el("div.lock", breakable(text)));
    /**
     * A recursion would push all else off the screen, so a frame that repeats is shown once.
     * @param {Pair} frame
     * @param {number} index
     */
    const frameLines = (frame, index) => {
        /** @param {number} at */
        const repeats = (at) => frames[at] === frames[at - 1] && !locks.some((lock) => lock.frame === at);
        if (index && repeats(index)) return [];
        let count = 0;
        while (index + count + 1 < frames.length && repeats(index + count + 1)) count++;
        return [frameLine(frame), ...locksAt(index),
            count > 0 && el("div.gap", `and ${counted(count, "more call")} at the same line`)];
    };
    return [
        el("p.names", names.map((thread) => threadLabel(thread, group)).join(", "),
            more > 0 && ` and ${numberText(more)} more`),
        ...notes.slice(0, NOTES_SHOWN).map((note) => el("p.waits", stacks.notes[note])),
        ...notes.length > NOTES_SHOWN ? [el("p.status", "Search for one of these threads to see its own wait.")] : [],
        el("div.stack", ...frames.flatMap(frameLines),
            !frames.length && el("div.gap", "no Java frames"), ...locksAt(-1),
            group.problem !== undefined && el("div.lock", `incomplete: ${group.problem}`))];
}

/**
 * The wait or the lock by which the search has found a group. It tells a lock's owner from those who wait for it.
 * @param {StackData} stacks
 * @param {Group} group
 * @param {Query} query
 */
function reasonFound(stacks, group, query) {
    const notes = [...group.notes, ...group.matching[0].notes].map((note) => stacks.notes[note]);
    const reason = query.text &&
        [...notes, ...group.locks.map(([, text]) => text)].find((text) => query.finds(searchKey(text)));
    return reason ? el("span.reason", breakable(reason)) : null;
}

/**
 * @param {StackData} stacks
 * @param {Group} group
 * @param {Query} query
 * @param {boolean} isAlone
 */
function groupView(stacks, group, query, isAlone) {
    const frames = framesOf(stacks, group.call);
    const place = frames.find(([text, owner]) => owner === "own" && !text.includes("$$Lambda")) ?? frames[0];
    const names = group.matching.slice(0, 3).map((thread) => thread.name || `#${thread.id}`);
    const summary = el("summary", el("b.count", numberText(group.matches)),
        el(`span.badge.${group.state}`, group.state),
        el("span.who", group.isVirtual && el("span.badge.virtual", "virtual"), " ", names.join(", "),
            group.matches > names.length && ", \u2026"),
        place ? frameLine(place) : el("span.frame.faint", "no Java frames"), reasonFound(stacks, group, query));
    const details = el("details.group", summary);
    const opened = () => view.get("open").split(".").filter(Boolean);
    const fill = () => details.children.length > 1 || details.append(...groupDetails(stacks, group, frames));
    summary.addEventListener("click", () => {
        const others = opened().filter((index) => index !== String(group.index));
        view.change({open: [...others, ...details.hasAttribute("open") ? [] : [group.index]].join(".")}, false);
        fill();
    });
    if (details.toggleAttribute("open", isAlone || opened().includes(String(group.index)))) fill();
    return details;
}

/** @param {Group[]} groups */
function stateButtons(groups) {
    const counts = new Map([["", 0]]);
    for (const group of groups) {
        for (const state of ["", group.state]) counts.set(state, (counts.get(state) ?? 0) + group.count);
    }
    return [...counts].sort((a, b) => b[1] - a[1]).map(([state, count]) => {
        const chip = button("chip", () => view.change({state}), state || "All", " ", el("b", numberText(count)));
        view.watch(["state"], () => chip.ariaPressed = String(state === view.get("state")));
        return chip;
    });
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
    return el("p.note.omissions", parts.length > 0 && `To stay small, this page leaves out ${parts.join(", and ")}. ` +
        "The search cannot find those. jloupe stack lists them all.");
}

/**
 * @param {StackData} stacks
 * @returns {() => number} How many threads the search finds, whatever the state and the zoom.
 */
function showStacks(stacks) {
    const groups = readGroups(stacks);
    const list = el("div.card.groups");
    const flames = flameGraph(stacks, (count) => counted(count, "thread"), "threads");
    /** @param {Group[]} some */
    const threadsIn = (some) => some.reduce((sum, group) => sum + group.matches, 0);
    let query = readQuery("");

    /** @param {Group[]} shown */
    function showList(shown) {
        const hidden = query.text ? threadsIn(groups) - threadsIn(shown) : 0;
        const widen = button("link", () => {
            view.change({state: "", zoom: 0});
            goTo(section("stacks"));
        }, `Show ${numberText(hidden)} more outside this zoom or state`);
        /** @type {HTMLElement} */
        const more = moreButton(shown, GROUPS_AT_ONCE, (group) => groupView(stacks, group, query, shown.length === 1),
            (views) => more.before(...views));
        list.replaceChildren(el("div.caption",
            el("p.status", `${counted(threadsIn(shown), "thread")} in ${counted(shown.length, "group")}`),
            hidden > 0 && widen), more);
        more.click();
    }

    section("stacks").append(el("div.controls", ...stateButtons(groups)), omissions(stacks, groups), flames.card, list);
    view.watch(["q"], () => {
        query = readQuery(view.get("q"));
        matchGroups(stacks, groups, query);
        // What a search has found comes first.
        flames.card[query.text ? "before" : "after"](list);
    });
    view.watch(["q", "state", "zoom"], () => {
        const state = view.get("state");
        const chosen = groups.filter((group) => group.matches && (!state || group.state === state))
            .sort((a, b) => a.occupation - b.occupation || b.matches - a.matches);
        flames.show(chosen, query);
        showList(chosen.filter((group) => flames.isInZoom(group.call)));
    });
    return () => threadsIn(groups);
}
