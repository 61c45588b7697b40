// Making elements, and wording numbers. Text only ever enters the page as text nodes and attribute values.
/* exported el, svg, button, moreButton, breakable, section */
/* exported capitalized, counted, sizeText, percentText, shortAddress, namesakesText */

/** @typedef {Node|string|null|false} Child */

/**
 * Spells out the characters that would be invisible, or would turn the text around them.
 * @param {string} text
 */
function visible(text) {
    /** @type {Record<string, string>} */
    const usual = {"\n": "\\n", "\t": "\\t", "\r": "\\r"};
    return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
        (character) => usual[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
function filled(element, children) {
    for (const child of children) {
        if (child) element.append(typeof child === "string" ? visible(child) : child);
    }
    return element;
}

/**
 * @param {string} tagAndClasses Such as "div.card.wide".
 * @param {...Child} children
 */
function el(tagAndClasses, ...children) {
    const [tag, ...classes] = tagAndClasses.split(".");
    const element = document.createElement(tag);
    if (classes.length) element.className = classes.join(" ");
    return filled(element, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 * @param {...Child} children
 */
function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return filled(element, children);
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {...Child} children
 */
function button(classes, action, ...children) {
    const element = el(`button.${classes}`, ...children);
    element.addEventListener("click", action);
    return element;
}

/**
 * Each click shows more of a long list, and the caller makes the first one.
 * @template T
 * @param {T[]} items
 * @param {number} atOnce
 * @param {(item: T) => Element} itemView
 * @param {(views: Element[]) => void} add
 */
function moreButton(items, atOnce, itemView, add) {
    let drawn = 0;
    const more = button("more", () => {
        const views = items.slice(drawn, drawn + Math.max(drawn, atOnce)).map(itemView);
        add(views);
        drawn += views.length;
        if (document.activeElement === more) {
            const first = /** @type {HTMLElement} */ (views[0].querySelector("summary") ?? views[0]);
            if (first.tabIndex < 0) first.tabIndex = -1;
            first.focus();
        }
        more.textContent = `Show more (${numberText(items.length - drawn)} not shown)`;
        more.hidden = drawn >= items.length;
    });
    return more;
}

/**
 * A long name that wraps between its parts.
 * @param {string} name
 */
function breakable(name) {
    const parts = name.split(/(?<=\.)(?!\d|java:)|(?<=[^$])(?=\$)/)
        .flatMap((part) => /\S{28}/.test(part) ? part.split(/(?<=[a-z])(?=[A-Z])/) : [part]);
    return el("span", ...parts.flatMap((part) => [part, el("wbr")]));
}

/** @param {string} id */
function section(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} number */
function numberText(number) {
    return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
    return `${numberText(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {number} bytes */
function sizeText(bytes) {
    const units = ["B", "KiB", "MiB", "GiB", "TiB"];
    let unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.length; unit++) bytes /= 1024;
    return `${bytes.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percentText(part, whole) {
    return `${(100 * part / Math.max(whole, 1)).toFixed(1)}%`;
}

/** @param {string} text */
function capitalized(text) {
    return text[0].toUpperCase() + text.slice(1);
}

/** @param {string} address */
function shortAddress(address) {
    return address.replace(/^0x0+/, "0x");
}

/** @param {number} count Of the classes with one name. */
function namesakesText(count) {
    return `(from ${numberText(count)} class loaders)`;
}
