// Searching. The page, jstack and the findings write one thing in several ways, so both sides are made alike first.
/* exported searchKey, readQuery, searchBox */

/** @type {Map<string, string>} Each letter that is typed searches the same texts again. */
const searchKeys = new Map();

/** @param {string} text */
function searchKey(text) {
    const key = searchKeys.get(text) ?? visible(text).toLowerCase()
        .replace(/\([\w.]+(@[^/)]*)?\//g, "(") // The module of a frame.
        .replace(/\b0x0+(?=[\da-f])/g, "0x")
        .replace(/[\s()]+/g, " ");
    searchKeys.set(text, key);
    return key;
}

/**
 * @typedef {object} Query
 * @property {string} text Empty if nothing is searched for.
 * @property {string} state The state of the threads that it finds, if it is one.
 * @property {Set<string>} listed The keys of the names in it, if it is a list with commas.
 * @property {(key: string) => boolean} finds Takes what searchKey() gives.
 * @property {(name: string) => boolean} findsName For a name that is printed without quotes.
 */

/**
 * @param {string} typed
 * @returns {Query}
 */
function readQuery(typed) {
    // Of the two lines that head a stack in a thread dump, the page has only the thread's name, id and state.
    const thread = /^\s*(".*?"(?: #\d+)?) .*\b(?:prio|tid)=/.exec(typed)?.[1];
    const state = /^\s*java\.lang\.Thread\.State: (\w+)/.exec(typed)?.[1];
    const text = searchKey(thread ?? typed.trim()).trim().replace(/^(at|-) (?=.)|(?<=.)[,:]$/g, "");
    const address = /(?:^|[ <])(0x[\da-f]{6,})/.exec(text)?.[1];
    // Thread #3 is not thread #39, and line 12 is not line 120.
    const end = /[#:]\d+$/.test(text) ? "(?!\\d)" : "";
    const pattern = new RegExp(text.replace(/[^\w ]/g, "\\$&") + end + (address ? `|${address}` : ""));
    const listed = new Set(text.includes(", ") ? text.split(", ").map((name) => name.replace(/^"|"$/g, "")) : []);
    return {text, state: state ?? text.toUpperCase(), listed, finds: (key) => pattern.test(key),
        findsName: (name) => pattern.test(`"${searchKey(name)}"`)};
}

/**
 * A box whose text is part of the view. Back undoes all that was typed in one go.
 * @param {string} name
 * @param {string} purpose
 */
function searchBox(name, purpose) {
    const box = document.createElement("input");
    box.type = "search";
    box.name = name;
    box.autocomplete = "off";
    box.spellcheck = false;
    box.placeholder = box.ariaLabel = purpose;
    let isTyping = false;
    box.addEventListener("input", () => {
        view.change({[name]: box.value}, !isTyping);
        isTyping = true;
    });
    for (const kind of ["blur", "change"]) box.addEventListener(kind, () => isTyping = false);
    addEventListener("popstate", () => isTyping = false);
    view.watch([name], () => {
        if (box.value !== view.get(name)) box.value = view.get(name);
    });
    return box;
}
