// The wait graph. Each tree has its root at the bottom, so that all arrows point down but the one that closes a cycle.
/* exported showWaits */

const WAIT_BOX = {width: 176, columnStep: 188, gap: 46, margin: 6, loop: 26, letterWidth: 6.5};

/**
 * @typedef {object} PlacedWait
 * @property {WaitNode} node
 * @property {PlacedWait[]} children
 * @property {HTMLElement} box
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
 * Its text wraps and is never cut, since names differ at their ends and a place ends in its line.
 * @param {WaitNode} node
 */
function waitBox(node) {
    const label = node.kind === "awaited" ? node.label.replace(/^(the monitor of )?(the |an? )?/, "") : node.label;
    const kind = node.label.startsWith("the monitor of ") ? "monitor " : "";
    const detail = node.label.includes(node.detail) ? kind : kind + node.detail;
    const box = el(`div.wait.${node.kind}${node.stuck ? ".stuck" : ""}`, el("b", breakable(label)), " ",
        detail && el("small", breakable(detail)),
        node.hidden > 0 && el("small", ` ${numberText(node.hidden)} more behind it`));
    box.title = visible(`${node.label} ${node.detail}`);
    box.style.width = `${WAIT_BOX.width}px`;
    return box;
}

/**
 * @param {PlacedWait[]} tree The root first.
 * @param {PlacedWait|undefined} cycle
 * @param {number[]} heights Of its rows, from the root's on.
 * @param {number} index Of the root among all nodes.
 */
function waitTree(tree, cycle, heights, index) {
    const {width, gap, columnStep, margin, loop, letterWidth} = WAIT_BOX;
    const columns = placeWaits(tree[0], 0);
    /** @param {number} depth */
    const rowTop = (depth) => heights.slice(depth + 1).reduce((sum, each) => sum + each + gap, margin);
    const top = (/** @type {PlacedWait} */ each) => rowTop(each.depth);
    const height = (/** @type {PlacedWait} */ each) => heights[each.depth];
    const wordsEnd = Math.max(0, ...tree.slice(1).map(({x, node}) =>
        x + width / 2 + 7 + node.relation.length * letterWidth));
    const size = [Math.max(2 * margin + (columns - 1) * columnStep + width + (cycle ? loop + 16 : 0), wordsEnd),
        rowTop(0) + heights[0] + margin];
    const picture = svg("svg", {viewBox: `0 0 ${size.join(" ")}`, role: "img", width: size[0],
        "aria-label": `Wait graph. ${section(`wait-${index}`).textContent?.trim()}`});
    picture.style.setProperty("--least", `${0.75 * size[0]}px`);
    for (const parent of tree) {
        for (const child of parent.children) {
            const [x, y] = [child.x + width / 2, top(child) + height(child)];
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
        const [x, from, to] = [tree[0].x + width, top(tree[0]) + heights[0] / 2, top(cycle) + height(cycle) / 2];
        const path = `M${x} ${from}h${loop - 10}q10 0 10 -10V${to + 10}q0 -10 -10 -10H${x + 7}`;
        picture.append(waitArrow(path, [x, to, 90], true), svg("text",
            {transform: `translate(${x + loop + 14} ${(from + to) / 2}) rotate(-90)`, "text-anchor": "middle"},
            tree[0].node.relation));
    }
    picture.append(...tree.map((each) =>
        svg("foreignObject", {x: each.x, y: top(each), width, height: height(each)}, each.box)));
    const {alike} = tree[0].node;
    return el("figure", picture, alike > 0 && el("figcaption.note", `and ${numberText(alike)} more like this`));
}

/** @param {WaitNode[]} nodes */
function showWaits(nodes) {
    /** @type {PlacedWait[]} */
    const all = [];
    /** @type {PlacedWait[][]} */
    const trees = [];
    for (const node of nodes) {
        const parent = all[node.parent];
        /** @type {PlacedWait} */
        const placed = {node, children: [], box: waitBox(node), x: 0, depth: parent ? parent.depth + 1 : 0};
        if (parent) parent.children.push(placed);
        else trees.push([]);
        trees[trees.length - 1].push(placed);
        all.push(placed);
    }
    const graphs = section("graphs");
    // The boxes are measured in the page before they get their places.
    graphs.append(...all.map(({box}) => box));
    const heights = trees.map((tree) => tree.reduce((rows, {depth, box}) => {
        rows[depth] = Math.max(rows[depth] ?? 0, box.offsetHeight + 1);
        return rows;
    }, /** @type {number[]} */ ([])));
    graphs.replaceChildren(...trees.map((tree, index) =>
        waitTree(tree, all[tree[0].node.cycle], heights[index], all.indexOf(tree[0]))));
    section("legend").hidden = !trees.length;
}
