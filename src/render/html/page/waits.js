// The wait graph. Each tree has its root at the bottom, so that all arrows point down but the one that closes a cycle.
/* exported showWaits */

const WAIT_BOX = {width: 176, height: 46, columnStep: 188, rowStep: 92, margin: 6, loop: 26};

/**
 * @typedef {object} PlacedWait
 * @property {WaitNode} node
 * @property {PlacedWait[]} children
 * @property {number} x
 * @property {number} depth
 */

/**
 * Gives each leaf a column. The cycle runs down the right side, where its closing arrow crosses nothing.
 * @param {PlacedWait} tree
 * @param {number} column
 * @returns {number} The next free column.
 */
function placeWaits(tree, column) {
    tree.children.sort((a, b) => Number(a.node.stuck) - Number(b.node.stuck));
    let next = column;
    for (const child of tree.children) next = placeWaits(child, next);
    next = Math.max(next, column + 1);
    tree.x = WAIT_BOX.margin + (tree.node.stuck ? next - 1 : (column + next - 1) / 2) * WAIT_BOX.columnStep;
    return next;
}

/**
 * @param {string} path
 * @param {number[]} tip Where it ends, and the direction in degrees from straight down.
 * @param {boolean} isStuck
 */
function waitArrow(path, [x, y, angle], isStuck) {
    return svg("g", {class: isStuck ? "arrow stuck" : "arrow"}, svg("path", {d: path}),
        svg("polygon", {points: "0,0 -4.5,-8 4.5,-8", transform: `translate(${x} ${y}) rotate(${angle})`}));
}

/**
 * @param {PlacedWait} placed
 * @param {number} y
 */
function waitBox({node, x}, y) {
    const label = node.kind === "awaited" ? node.label.replace(/^(the monitor of )?(the |an? )?/, "") : node.label;
    const kind = node.label.startsWith("the monitor of ") ? "monitor " : "";
    const detail = node.hidden ? `${numberText(node.hidden)} more behind it` : kind + node.detail;
    const box = el(`div.wait.${node.kind}${node.stuck ? ".stuck" : ""}`, el("b", label), detail && el("small", detail));
    box.title = visible(`${node.label} ${node.detail}`);
    return svg("foreignObject", {x, y, width: WAIT_BOX.width, height: WAIT_BOX.height}, box);
}

/**
 * @param {PlacedWait[]} tree The root first.
 * @param {PlacedWait|undefined} cycle
 */
function waitTree(tree, cycle) {
    const {width, height, rowStep, columnStep, margin, loop} = WAIT_BOX;
    const columns = placeWaits(tree[0], 0);
    const deepest = Math.max(...tree.map((each) => each.depth));
    const top = (/** @type {PlacedWait} */ each) => margin + (deepest - each.depth) * rowStep;
    const size = [2 * margin + (columns - 1) * columnStep + width + (cycle ? loop + 16 : 0),
        2 * margin + deepest * rowStep + height];
    const picture = svg("svg", {viewBox: `0 0 ${size.join(" ")}`, role: "img", width: size[0]});
    picture.style.minWidth = `${0.75 * size[0]}px`;
    for (const parent of tree) {
        for (const child of parent.children) {
            const [x, y] = [child.x + width / 2, top(child) + height];
            const isStuck = child.node.stuck && parent.node.stuck;
            // Those that join a cycle from the side keep clear of its own arrow.
            const [endX, endY] = [parent.x + width / (parent.node.stuck && x < parent.x ? 4 : 2), top(parent)];
            const turn = 6 * Math.sign(endX - x);
            const path = `M${x} ${y}v20q0 6 ${turn} 6H${endX - turn}q${turn} 0 ${turn} 6V${endY - 7}`;
            picture.append(waitArrow(path, [endX, endY, 0], isStuck),
                svg("text", {x: x + 7, y: y + 16}, child.node.relation));
        }
    }
    if (cycle) {
        const [x, from, to] = [tree[0].x + width, top(tree[0]) + height / 2, top(cycle) + height / 2];
        const path = `M${x} ${from}h${loop - 10}q10 0 10 -10V${to + 10}q0 -10 -10 -10H${x + 7}`;
        picture.append(waitArrow(path, [x, to, 90], true), svg("text",
            {transform: `translate(${x + loop + 14} ${(from + to) / 2}) rotate(-90)`, "text-anchor": "middle"},
            tree[0].node.relation));
    }
    picture.append(...tree.map((each) => waitBox(each, top(each))));
    const {alike} = tree[0].node;
    return el("figure", picture, alike > 0 && el("figcaption.note", `and ${numberText(alike)} more like this`));
}

/** @param {ReportData} data */
function showWaits(data) {
    /** @type {PlacedWait[]} */
    const all = [];
    /** @type {PlacedWait[][]} */
    const trees = [];
    for (const node of data.waits) {
        const parent = all[node.parent];
        /** @type {PlacedWait} */
        const placed = {node, children: [], x: 0, depth: parent ? parent.depth + 1 : 0};
        if (parent) parent.children.push(placed);
        else trees.push([]);
        trees[trees.length - 1].push(placed);
        all.push(placed);
    }
    section("waits").append(el("div.card.graphs", ...trees.map((tree) => waitTree(tree, all[tree[0].node.cycle])),
        !trees.length && el("p.note", "No thread waits for a lock, class or task that another one has."),
        data.waiting_left_out > 0 && el("p.note", `Not drawn: ${counted(data.waiting_left_out, "more thread")}.`)));
}
