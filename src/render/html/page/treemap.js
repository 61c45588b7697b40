// Retained memory as nested boxes: each lies inside the one that alone keeps it alive.
/* exported showMemory */

const TREEMAP = {height: 460, header: 20, padding: 3, smallest: 4, hues: [212, 152, 32, 272, 188, 338, 88, 12]};

/** @typedef {HeapPart & {children: Tile[], above: ?Tile, hue: number}} Tile */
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
    const tiles = [{name: "All that is strongly reachable", parent: 0, instances: 1, bytes: heap.bytes,
        objects: heap.objects, address: "", via: null, value: null, children: [], above: null, hue: 0}];
    for (const part of heap.parts) {
        const above = tiles[part.parent];
        const hue = part.parent ? above.hue : TREEMAP.hues[above.children.length % TREEMAP.hues.length];
        const tile = {...part, children: [], above, hue};
        above.children.push(tile);
        tiles.push(tile);
    }
    return tiles[0];
}

/**
 * @param {Tile} tile
 * @param {boolean} isShort
 */
function tileName(tile, isShort) {
    const name = isShort ? tile.name.replace(/(?:[a-z_$][\w$]*\.)+/, "") : tile.name;
    return tile.instances > 1 ? `${numberText(tile.instances)} \u00d7 ${name}` : name;
}

/** @param {?HeapData} heap */
function showMemory(heap) {
    if (!heap) {
        section("memory").append(el("p.card.note", "The heap was not read."));
        return;
    }
    const root = tilesOf(heap);
    const [map, trail, status] = [el("div.treemap"), el("div.trail"), el("p.status.detail")];
    let zoomed = root;

    /** @param {Tile} tile */
    function describe(tile) {
        const largest = tile.instances > 1 ? "largest: " : "";
        status.replaceChildren(el("span", el(tile.above ? "code" : "span", tileName(tile, false)),
            ` ${tile.instances > 1 ? "retain" : tile.above ? "retains" : "is"} `, el("b", sizeText(tile.bytes)),
            tile.above && ` (${percentText(tile.bytes, root.bytes)})`, ` in ${counted(tile.objects, "object")}`,
            tile.address && ` \u00b7 ${largest}${shortAddress(tile.address)}`, tile.via && ` \u00b7 ${tile.via}`,
            !tile.above && ". A box lies inside the one that alone keeps it alive. Click one to zoom in.",
            tile.value && el("code.value", tile.value)));
    }

    /**
     * @param {Tile} tile
     * @param {Area} area
     * @param {number} level
     */
    function drawInside(tile, area, level) {
        const areas = squarify(tile.children.map((child) => child.bytes), tile.bytes, area);
        areas.forEach(({x, y, width, height}, index) => {
            const child = tile.children[index];
            if (Math.min(width, height) < TREEMAP.smallest) return;
            const hasLabel = width > 48 && height >= TREEMAP.header;
            const largest = child.instances > 1 ? "the largest " : "";
            const view = button("tile", () => zoom(child), hasLabel && el("span", el("b", tileName(child, true)),
                ` ${sizeText(child.bytes)}`, child.via && el("span.via", ` ${largest}${child.via}`)));
            view.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;` +
                `--hue:${child.hue};--level:${Math.min(level, 5)}`;
            view.ariaLabel = `${tileName(child, false)}, ${sizeText(child.bytes)}`;
            view.onmouseenter = view.onfocus = () => describe(child);
            map.append(view);
            const {header, padding} = TREEMAP;
            if (hasLabel) {
                drawInside(child, {x: x + padding, y: y + header, width: width - 2 * padding,
                    height: height - header - padding}, level + 1);
            }
        });
    }

    /** @param {Tile} tile */
    function zoom(tile) {
        zoomed = tile;
        trail.replaceChildren();
        for (let each = /** @type {?Tile} */ (tile); each; each = each.above) {
            const step = each;
            trail.prepend(button("step", () => zoom(step), tileName(step, true)));
        }
        map.replaceChildren();
        const shown = tile === root ? root : {...tile, children: [tile]};
        drawInside(shown, {x: 0, y: 0, width: map.clientWidth, height: TREEMAP.height}, 0);
        describe(tile);
    }

    map.style.height = `${TREEMAP.height}px`;
    map.onmouseleave = () => describe(zoomed);
    section("memory").append(el("div.card", trail, map, status));
    new ResizeObserver(() => zoom(zoomed)).observe(map);
}
