// The page of a profile: the flame graph by time, and the hottest methods.

const METHODS_AT_ONCE = 25;

/** @param {number} seconds */
function secondsText(seconds) {
    return seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`;
}

/** @param {ProfileData} data */
function showProfileSummary(data) {
    const title = `${data.clock === "wall" ? "Wall-clock" : "CPU"} profile of process ${data.target.pid}`;
    const facts = [
        ["Java", data.target.version.replace(/[-+].*/, "")],
        ["Length", secondsText(data.seconds)],
        ["CPU of the process", secondsText(data.cpu_seconds)],
        ...data.unshown_seconds ? [["Of that, in threads without Java code", secondsText(data.unshown_seconds)]] : [],
        ["Samples", `${numberText(data.samples)} (${numberText(data.lost_samples)} lost)`],
        ...data.target.time ? [["Taken", data.target.time.replace("T", " ").replace("Z", " UTC")]] : [],
    ];
    document.title = title;
    section("summary").append(el("h1", title),
        el("dl", ...facts.map(([label, value]) => el("div", el("dt", label), el("dd", value)))),
        ...data.warnings.map((warning) => el("p.warning", capitalized(warning))));
    section("footer").append(el("p", data.inlining_note), `Made by jloupe ${data.jloupe}.`);
}

/** @param {ProfileData} data */
function showProfileFlames(data) {
    const flames = flameGraph(data, (microseconds) => secondsText(microseconds / 1e6), () => {});
    let [query, threadQuery] = ["", ""];

    function update() {
        const isChosen = data.thread_names.map((name) => name.toLowerCase().includes(threadQuery));
        flames.show(data.times.filter(([, thread]) => isChosen[thread]).map(([call, , matches]) => ({call, matches})),
            query);
    }

    section("flames").append(el("div.controls",
        searchBox("Highlight frames", (text) => {
            query = text;
            update();
        }),
        searchBox("Only threads with this in their name", (text) => {
            threadQuery = text;
            update();
        })), flames.view);
    update();
}

/** @param {ProfileData} data */
function showProfileMethods(data) {
    const body = el("tbody");
    let drawn = 0;

    /** @param {number} seconds */
    function shareCell(seconds) {
        const share = percentText(seconds * 1e6, data.profiled_seconds * 1e6);
        const cell = el("td.number.bar", share);
        cell.style.setProperty("--share", share);
        return cell;
    }

    const more = button("more", () => {
        const next = data.methods.slice(drawn, drawn + Math.max(drawn, METHODS_AT_ONCE));
        body.append(...next.map((method) => el("tr",
            el("td", el("code", method.name),
                method.line !== null && el("span.faint", ` ${method.file}:${method.line}`)),
            shareCell(method.self_seconds), shareCell(method.total_seconds))));
        drawn += next.length;
        more.hidden = drawn >= data.methods.length;
    }, "Show more");
    const headings = el("tr",
        el("th", "Method, and its hottest line"), el("th.number", "Self"), el("th.number", "Total"));
    section("methods").append(el("div.card", el("table.histogram", el("thead", headings), body), more));
    more.click();
}

/** @param {ProfileData} data */
function showProfile(data) {
    showProfileSummary(data);
    showProfileFlames(data);
    showProfileMethods(data);
}

showProfile(JSON.parse(section("data").textContent ?? ""));
