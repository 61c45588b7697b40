// The report's one search: it marks the lines that it finds, and says in which sections they are.
/* exported showSearch */

const LINES = "h1, h3, h4, dl > div, p, li, summary, tr, .frame, .lock, .wait";

/**
 * Marks the lines that the query finds, and returns them. Parts that answer the search by themselves are passed over.
 * @param {HTMLElement} place
 * @param {Query} query
 */
function markLines(place, query) {
    const lines = [...place.querySelectorAll(LINES)].filter((line) => !line.closest(".searched"));
    for (const line of lines) {
        const text = line.getAttribute("title") ?? "";
        line.classList.toggle("hit", query.text !== "" &&
            [line.textContent ?? "", text].some((each) => query.findsName(each.trim().replaceAll("\n", " "))));
    }
    return lines.filter((line) => line.matches(".hit"));
}

/**
 * @param {Record<string, () => number>} searched By section, how much its part of the class "searched" has found.
 */
function showSearch(searched) {
    const box = searchBox("q", "Search for a thread, frame, lock, address or class");
    const results = section("results");
    const names = {stacks: "Threads", findings: "Findings", waits: "Waits", checks: "Checks", account: "Memory",
        memory: "Heap", classes: "Classes", vm: "JVM", summary: "the heading", footer: "the footer"};
    /** @type {Element[]} */
    let unfolded = [];
    /** @type {HTMLElement[]} */
    let places = [];

    /** @param {Element} line */
    function unfold(line) {
        for (let fold; (fold = line.closest("details:not([open])"));) {
            if (line === fold.firstElementChild) return;
            fold.toggleAttribute("open", true);
            unfolded.push(fold);
        }
    }

    view.watch(["q"], () => {
        const query = readQuery(view.get("q"));
        for (const fold of unfolded) fold.removeAttribute("open");
        [unfolded, places] = [[], []];
        const links = Object.entries(names).flatMap(([id, name]) => {
            const lines = markLines(section(id), query);
            const own = query.text ? searched[id]?.() ?? 0 : 0;
            if (!lines.length && !own) return [];
            lines.forEach(unfold);
            const place = /** @type {HTMLElement} */ (lines[0] ?? section(`${id}-found`) ?? section(id));
            places.push(place);
            const words = lines.length || id === "memory" ? `${numberText(lines.length + own)} in ${name}` :
                counted(own, id === "stacks" ? "thread" : "class");
            return [button("link", () => goTo(place), words)];
        });
        const isCut = document.querySelector(".omissions:not(:empty)") !== null;
        const nothing = isCut ? "Nothing was found, but this page leaves out some threads." : "Nothing was found.";
        results.replaceChildren(...!query.text ? [] : links.length ? ["Found:", ...links] : [nothing]);
    });
    box.addEventListener("input", () => {
        fitToBar();
        places[0]?.scrollIntoView();
    });
    box.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !places.length) return;
        event.preventDefault();
        goTo(places[0]);
    });
    section("search").append(box);
}
