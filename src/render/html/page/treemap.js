// Retained memory as nested boxes: each lies inside the one that alone keeps it alive.
/* exported showTreemap */

const TREEMAP = {height: 460, header: 20, padding: 3, smallest: 4, listed: 8,
    hues: [212, 152, 32, 272, 188, 338, 88, 12]};

/** @typedef {HeapPart & {index: number, children: Tile[], above: ?Tile, hue: number}} Tile */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/**
 * Fills the area with rows along its shorter side, each as long as keeps its boxes nearest to squares.
 * @param {number[]} sizes Largest first.
 * @param {number} total What they leave of it stays empty.
 * @param {Area} area
 */
function squarify(sizes, total, {x, y, width, height}) {
    const scale = width * height / total;
    /** @type {Area[]} */
    const areas = [];
    while (areas.length < sizes.length && width > 0 && height > 0) {
        const side = Math.min(width, height);
        const first = areas.length;
        let [end, sum, best] = [first, 0, Infinity];
        for (; end < sizes.length; end++) {
            const thickness = (sum + sizes[end] * scale) / side;
            const worst = Math.max(sizes[first] * scale / thickness ** 2, thickness ** 2 / (sizes[end] * scale));
            if (worst > best) break;
            [sum, best] = [sum + sizes[end] * scale, worst];
        }
        const thickness = sum / side;
        const isColumn = width > height;
        for (let i = first, along = 0; i < end; along += sizes[i++] * scale / thickness) {
            const length = sizes[i] * scale / thickness;
            areas.push(isColumn ? {x, y: y + along, width: thickness, height: length} :
                {x: x + along, y, width: length, height: thickness});
        }
        if (isColumn) [x, width] = [x + thickness, width - thickness];
        else [y, height] = [y + thickness, height - thickness];
    }
    return areas;
}

/** @param {HeapData} heap */
function tilesOf(heap) {
    /** @type {Tile[]} */
    const tiles = [{name: "All live objects", index: 0, parent: 0, instances: 1, namesakes: 1, bytes: heap.bytes,
        objects: heap.objects, address: "", via: null, value: null, children: [], above: null, hue: 0}];
    for (const part of heap.parts) {
        const above = tiles[part.parent];
        const hue = part.parent ? above.hue : TREEMAP.hues[above.children.length % TREEMAP.hues.length];
        const tile = {...part, index: tiles.length, children: [], above, hue};
        above.children.push(tile);
        tiles.push(tile);
    }
    return tiles;
}

/**
 * @param {Tile} tile
 * @param {boolean} isShort
 */
function tileName(tile, isShort) {
    const name = isShort ? tile.name.replace(/(?:[a-z_$][\w$]*\.)+/, "") : tile.name;
    return (tile.instances > 1 ? `${numberText(tile.instances)} \u00d7 ${name}` : name) +
        (tile.namesakes > 1 ? ` ${namesakesText(tile.namesakes)}` : "");
}

/**
 * @param {Tile} tile
 * @param {number} total
 */
function describeTile(tile, total) {
    const where = [shortAddress(tile.address ?? ""), tile.via].filter(Boolean).join(", ");
    return `${tileName(tile, false)}: ${sizeText(tile.bytes)} (${percentText(tile.bytes, total)}) in ` +
        `${counted(tile.objects, "object")}.` +
        (where && ` ${tile.instances > 1 ? "The largest" : "It"} is ${where}.`) + (tile.value ? ` ${tile.value}` : "");
}

/**
 * @param {HeapData} heap
 * @returns {() => number} How many boxes the search finds, drawn or not.
 */
function showTreemap(heap) {
    const tiles = tilesOf(heap);
    const [map, trail, status, results] = [el("div.treemap"), el("div.trail"), el("p.status.detail"), el("ul.found")];
    const card = el("div.card.searched", el("p.status",
        "Each box is an object, or several of one class. Its area is the memory that it keeps alive, and it lies ",
        "inside the box that holds it. Hatched space is objects too small to draw. Click a box to zoom in. ",
        el("span.keys", BOX_KEYS)), results, trail, map, status);
    const boxes = boxTree(map, "Treemap of the heap");
    const zoom = zoomer("tile", card, map);
    /** @type {Set<Tile>} */
    let found = new Set();
    /** @type {string[][]} For each tile. */
    const texts = [];
    let pixels = 0;

    /**
     * @param {Tile} tile
     * @param {?HTMLElement} parent
     * @param {Area} area
     * @param {number} level
     */
    function drawInside(tile, parent, area, level) {
        const areas = squarify(tile.children.map((child) => child.bytes), tile.bytes, area);
        areas.forEach(({x, y, width, height}, index) => {
            const child = tile.children[index];
            if (Math.min(width, height) < TREEMAP.smallest) return;
            const hasLabel = width > 48 && height >= TREEMAP.header;
            const largest = child.instances > 1 ? "largest: " : "";
            const box = button(found.has(child) ? "tile.match" : "tile", () => zoom(child.index),
                hasLabel && el("span", el("b", tileName(child, true)),
                    ` ${sizeText(child.bytes)}`, child.via && el("span.via", ` ${largest}${child.via}`)));
            // Shares, so that it fits on paper too.
            box.style.cssText = `left:${100 * x / pixels}%;top:${y}px;width:${100 * width / pixels}%;` +
                `height:${height}px;--hue:${child.hue};--level:${Math.min(level, 5)}`;
            boxes.add(box, parent, describeTile(child, heap.bytes), status);
            const {header, padding} = TREEMAP;
            if (hasLabel) {
                drawInside(child, box, {x: x + padding, y: y + header, width: width - 2 * padding,
                    height: height - header - padding}, level + 1);
            }
        });
    }

    function draw() {
        const zoomed = tiles[view.index("tile", tiles.length)];
        const describe = () => status.replaceChildren(visible(describeTile(zoomed, heap.bytes)));
        trail.replaceChildren();
        for (let each = /** @type {?Tile} */ (zoomed); each; each = each.above) {
            const {index} = each;
            const name = tileName(each, true);
            trail.prepend(each === zoomed ? el("b.step", name) : button("step", () => zoom(index), name));
        }
        pixels = map.clientWidth;
        boxes.redraw(() => {
            drawInside(zoomed.above ? {...zoomed, children: [zoomed]} : zoomed, null,
                {x: 0, y: 0, width: pixels, height: TREEMAP.height}, 0);
            return map.querySelector("button");
        });
        map.onmouseleave = describe;
        describe();
    }

    card.id = "memory-found";
    map.style.height = `${TREEMAP.height}px`;
    section("memory").append(card);
    view.watch(["q"], () => {
        const query = readQuery(view.get("q"));
        found = new Set(query.text ? tiles.filter((tile) => (texts[tile.index] ??=
            [tile.name, tileName(tile, true), describeTile(tile, heap.bytes)]).some(query.findsName)) : []);
        results.replaceChildren(...[...found].slice(0, TREEMAP.listed).map((tile) => el("li",
            button("link", () => zoom(tile.index), tileName(tile, true)), ` ${sizeText(tile.bytes)}`,
            tile.above && ` in ${tileName(tile.above, true)}`)));
        if (found.size > TREEMAP.listed) results.append(el("li", `and ${found.size - TREEMAP.listed} smaller ones`));
        if (found.size || map.querySelector(".match")) draw();
    });
    view.watch(["tile"], draw);
    new ResizeObserver(() => pixels === map.clientWidth || draw()).observe(map);
    return () => found.size;
}
