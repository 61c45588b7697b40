// What the flame graph and the treemap share: a tree of boxes that is one tab stop, and a zoom that can be undone.
/* exported boxTree, zoomer, BOX_KEYS */

const BOX_KEYS = "The arrow keys move, Enter zooms in, and Escape goes back.";

/**
 * @param {HTMLElement} area
 * @param {string} name
 */
function boxTree(area, name) {
    /** @typedef {{parent: ?HTMLElement, children: HTMLElement[], level: HTMLElement[]}} Links */
    /** @type {Map<EventTarget|null, Links>} */
    const links = new Map();
    /** @type {HTMLElement[][]} */
    let levels = [];
    /** @type {?HTMLElement} */
    let current = null;

    /** @param {HTMLElement} box */
    function choose(box) {
        if (current) current.tabIndex = -1;
        current = box;
        box.tabIndex = 0;
    }

    area.setAttribute("role", "group");
    area.ariaLabel = `${name}. ${BOX_KEYS}`;
    area.addEventListener("focusin", (event) => event.target instanceof HTMLElement && choose(event.target));
    area.addEventListener("keydown", (event) => {
        const own = links.get(current);
        if (!own || !current || event.altKey) return;
        const place = own.level.indexOf(current);
        /** @type {Record<string, ?HTMLElement>} */
        const moves = {ArrowUp: own.parent, ArrowDown: own.children[0], ArrowLeft: own.level[place - 1],
            ArrowRight: own.level[place + 1], Home: own.level[0], End: own.level[own.level.length - 1]};
        if (!(event.key in moves)) return;
        event.preventDefault();
        moves[event.key]?.focus();
    });
    return {
        /**
         * @param {HTMLElement} box
         * @param {?HTMLElement} parent
         * @param {string} description
         * @param {HTMLElement} status It shows the description while the reader points at the box.
         */
        add(box, parent, description, status) {
            const above = links.get(parent);
            const level = levels[above ? levels.indexOf(above.level) + 1 : 0] ??= [];
            links.set(box, {parent, children: [], level});
            level.push(box);
            above?.children.push(box);
            box.tabIndex = -1;
            box.title = visible(description);
            box.ariaLabel = box.title;
            box.onmouseenter = box.onfocus = () => status.replaceChildren(box.title);
            area.append(box);
            return box;
        },
        /**
         * Keeps the focus in the tree.
         * @param {() => ?HTMLElement} draw Adds the boxes, and returns the one that Tab leads to.
         */
        redraw(draw) {
            const hadFocus = area.contains(document.activeElement);
            links.clear();
            levels = [];
            area.replaceChildren();
            const box = draw();
            if (box) choose(box);
            if (hadFocus) box?.focus({preventScroll: true});
        },
    };
}

/**
 * Escape undoes the zoom while the focus is in the card's section, or is in none and the card is on the screen.
 * @param {string} name In the view.
 * @param {HTMLElement} card
 * @param {HTMLElement} area Of the boxes.
 */
function zoomer(name, card, area) {
    /** @type {string[]} */
    const earlier = [];

    /** @param {string|number} value */
    function show(value) {
        const {top} = card.getBoundingClientRect();
        view.change({[name]: value});
        // What lies above the card may have changed its height, and so may the card.
        scrollBy(0, card.getBoundingClientRect().top - top);
        card.scrollIntoView({block: "nearest"});
        /** @type {?HTMLElement} */ (area.querySelector("[tabindex='0']"))?.focus();
    }

    addEventListener("keydown", (event) => {
        const focus = document.activeElement;
        if (event.key !== "Escape" || !view.get(name) || (focus instanceof HTMLInputElement && focus.value)) return;
        const {top, bottom} = card.getBoundingClientRect();
        if (!(focus?.closest("section")?.contains(card) ?? (bottom > 0 && top < innerHeight))) return;
        earlier.length = earlier.includes(view.get(name)) ? earlier.indexOf(view.get(name)) : earlier.length;
        show(earlier.pop() ?? "");
    });
    return (/** @type {number} */ index) => {
        if (index === Number(view.get(name))) return;
        if (index) earlier.push(view.get(name));
        else earlier.length = 0;
        show(index);
    };
}
