// The histogram of classes.
/* exported showClasses */

const CLASSES_AT_ONCE = 15;
const CLASS_COLUMNS = [{name: "Retained", field: 3}, {name: "Own size", field: 2}, {name: "Instances", field: 1},
    {name: "Class", field: 0}];

/**
 * @param {HeapData} heap
 * @returns {() => number} How many classes the search finds.
 */
function showClasses({classes, bytes: total}) {
    const [body, count, foot] = [el("tbody"), el("p.status"), el("div")];
    let rows = classes;

    /** @param {number} bytes */
    const sizeCell = (bytes) => withBar(bytesCell(bytes), bytes, total);
    /** @param {HeapData["classes"][0]} row */
    const rowView = ([name, instances, own, retained, namesakes]) => el("tr",
        el("td", el("code", breakable(name)), namesakes > 1 && el("span.note", ` ${namesakesText(namesakes)}`)),
        el("td.number", numberText(instances)), sizeCell(own), sizeCell(retained));
    const headings = CLASS_COLUMNS.map(({name, field}, sort) =>
        el(field ? "th.number" : "th", button("sort", () => view.change({sort}), name)));

    view.watch(["q", "sort"], () => {
        const [query, sort] = [readQuery(view.get("q")), view.index("sort", CLASS_COLUMNS.length)];
        const {field} = CLASS_COLUMNS[sort];
        rows = classes.filter(([name, , , , namesakes]) =>
            query.findsName(name) || (namesakes > 1 && query.findsName(`${name} ${namesakesText(namesakes)}`)))
            .sort((a, b) => field ? Number(b[field]) - Number(a[field]) : a[0].localeCompare(b[0]));
        count.textContent = query.text && `The search finds ${counted(rows.length, "class")}.`;
        headings.forEach((each, index) => each.ariaSort = index !== sort ? null : field ? "descending" : "ascending");
        const more = moreButton(rows, CLASSES_AT_ONCE, rowView, (views) => body.append(...views));
        body.replaceChildren();
        foot.replaceChildren(more);
        more.click();
    });
    section("classes").append(el("div.card",
        el("p.status", `The live objects of the ${counted(classes.length, "class")} that retain most. `,
            "The retained size is what would be freed if all instances of the class were gone."), count,
        el("table.histogram", el("thead", el("tr", ...[...headings].reverse())), body), foot));
    return () => rows.length;
}
