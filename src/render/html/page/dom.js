// Making elements, and wording numbers. Text only ever enters the page as text nodes and attribute values.
/* exported el, svg, button, searchBox, section, frameLine */
/* exported capitalized, counted, sizeText, percentText, shortAddress, threadLabel */

/** @typedef {Node|string|null|false} Child */

/**
 * Spells out the characters that would be invisible, or would turn the text around them.
 * @param {string} text
 */
function visible(text) {
    return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
        (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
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
 * @param {string} purpose
 * @param {(lowerCase: string) => void} search
 */
function searchBox(purpose, search) {
    const box = document.createElement("input");
    box.type = "search";
    box.placeholder = box.ariaLabel = purpose;
    box.addEventListener("input", () => search(box.value.trim().toLowerCase()));
    return box;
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

/** @param {ThreadName} thread */
function threadLabel(thread) {
    return thread.name || `#${thread.id}`;
}

/**
 * A frame with its method set apart from its package and place, and the locks under it.
 * @param {string} text
 * @param {string} owner "own", "jdk" or "native".
 * @param {string[]} locks
 */
function frameLine(text, owner, locks) {
    const parts = owner === "native" ? null : /^((?:[^.(]+\.)*?)([^.(]+\.[^.(]+)\((?:[^/]*\/)?(.*)\)$/.exec(text);
    const phrase = parts ? [el("span.faint", parts[1]), parts[2], el("span.faint", ` ${parts[3]}`)] : [text];
    return el(`div.frame.${owner}`, ...phrase, ...locks.map((lock) =>
        el("div.lock", lock.replace(/<0x0+/, "<0x").replace("(a java.util.concurrent.locks.", "(a "))));
}
