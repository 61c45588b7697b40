// The histogram of classes, and the facts about the JVM.
/* exported showClasses, showVm */

const CLASSES_AT_ONCE = 15;

/** @param {?HeapData} heap */
function showClasses(heap) {
    if (!heap) {
        section("classes").hidden = true;
        return;
    }
    const {classes, bytes: total} = heap;
    const body = el("tbody");
    let [query, column, limit] = ["", 2, CLASSES_AT_ONCE];

    /** @param {number} bytes */
    function sizeCell(bytes) {
        const cell = el("td.number.bar", sizeText(bytes));
        cell.style.setProperty("--share", percentText(bytes, total));
        return cell;
    }

    function draw() {
        const rows = classes.filter(([name]) => name.toLowerCase().includes(query))
            .sort((a, b) => column ? Number(b[column]) - Number(a[column]) : a[0].localeCompare(b[0]));
        body.replaceChildren(...rows.slice(0, limit).map(([name, instances, own, retained]) => el("tr",
            el("td", el("code", name)), el("td.number", numberText(instances)), sizeCell(own), sizeCell(retained))));
        more.hidden = rows.length <= limit;
        for (const heading of headings) heading.ariaSort = null;
        headings[column].ariaSort = column ? "descending" : "ascending";
    }

    const headings = ["Class", "Instances", "Own size", "Retained"].map((name, index) =>
        el(index ? "th.number" : "th", button("sort", () => {
            column = index;
            draw();
        }, name)));
    const more = button("more", () => {
        limit *= 4;
        draw();
    }, "Show more");
    const search = searchBox("Search classes", (text) => {
        query = text;
        draw();
    });
    section("classes").append(
        el("div.controls", search, el("span.note",
            `Strongly reachable objects of the ${counted(classes.length, "class")} that retain most.`)),
        el("div.card", el("table.histogram", el("thead", el("tr", ...headings)), body), more));
    draw();
}

/**
 * @param {string} title
 * @param {Pair[]} pairs
 */
function pairTable(title, pairs) {
    return el("div.card", el("h3", title),
        el("table.pairs", ...pairs.map(([name, value]) => el("tr", el("th", name), el("td", value)))));
}

/** @param {ReportData} data */
function showVm(data) {
    section("vm").append(el("div.halves",
        pairTable("Facts", data.facts), pairTable("Flags that were set", data.flags)));
    if (data.command_line && data.properties) {
        section("vm").append(pairTable("Command line", data.command_line),
            pairTable("System properties", data.properties));
    }
}
