// The page of a profile: the flame graph by time, and the hottest methods.

const METHODS_AT_ONCE = 25;

/** @param {number} microseconds */
function timeText(microseconds) {
    return microseconds < 1e6 ? `${(microseconds / 1e3).toFixed(0)} ms` : `${(microseconds / 1e6).toFixed(2)} s`;
}

/** @param {ProfileData} data */
function showProfileFlames(data) {
    const flames = flameGraph(data, timeText, "time");
    const found = el("p.status.found");
    const only = button("chip", () => view.change({only: view.get("only") ? 0 : 1}), "Only the stacks found");
    found.setAttribute("role", "status");
    section("flames").append(el("div.controls", searchBox("q", "Search for a method"),
        searchBox("thread", "Only threads with this in their name"), only), found, flames.card);
    view.watch(["q", "thread", "only", "zoom"], () => {
        const [query, threads] = [readQuery(view.get("q")), readQuery(view.get("thread"))];
        const [isChosen, through] = [data.thread_names.map(threads.findsName), callsThrough(data, query)];
        const all = data.times.filter(([, thread]) => isChosen[thread]).map(([call, , matches]) => ({call, matches}));
        const matching = all.filter(({call}) => through[call]);
        const [part, whole] = [matching, all].map((some) => some.reduce((sum, {matches}) => sum + matches, 0));
        found.textContent = query.text &&
            `The stacks with such a method took ${timeText(part)}, which is ${percentText(part, whole)} of the time.`;
        only.hidden = !query.text;
        only.ariaPressed = String(view.get("only") !== "");
        flames.show(view.get("only") ? matching : all, query);
    });
}

function showProfileMethods() {
    const [body, foot] = [section("method-rows"), el("div")];
    const rows = [...body.children];
    body.parentElement?.after(foot);
    view.watch(["q"], () => {
        const query = readQuery(view.get("q"));
        const found = rows.filter(({children: [cell]}) =>
            [cell, cell.children[0]].some((each) => query.findsName(each.textContent ?? "")));
        const more = moreButton(found, METHODS_AT_ONCE, (row) => row, (views) => body.append(...views));
        body.replaceChildren();
        foot.replaceChildren(more);
        more.click();
    });
}

showProfileFlames(startPage());
showProfileMethods();
