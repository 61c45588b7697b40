// What the reader has chosen to see. It is kept in the address, so Back, a reload and a copied link all restore it.
/* exported view, goTo, fitToBar, startPage */

const view = (() => {
    let values = new URLSearchParams(location.hash.slice(1));
    /** @type {(() => void)[]} */
    const watchers = [];
    addEventListener("popstate", () => {
        values = new URLSearchParams(location.hash.slice(1));
        watchers.forEach((watcher) => watcher());
    });
    return {
        get: (/** @type {string} */ name) => values.get(name) ?? "",
        /**
         * An index below `count`. It is 0 for anything else.
         * @param {string} name
         * @param {number} count
         */
        index(name, count) {
            const index = Number(values.get(name));
            return Number.isInteger(index) && index > 0 && index < count ? index : 0;
        },
        /**
         * @param {Record<string, string|number>} changes An empty text or 0 removes a name.
         * @param {boolean} isStep Whether Back undoes it by itself.
         */
        change(changes, isStep = true) {
            for (const [name, value] of Object.entries(changes)) {
                if (value) values.set(name, String(value));
                else values.delete(name);
            }
            try {
                history[isStep ? "pushState" : "replaceState"](null, "", `#${values}`);
            } catch {
                // A preview in a sandbox has no history of its own. The page works without.
            }
            watchers.forEach((watcher) => watcher());
        },
        /**
         * Calls `draw` now, and whenever one of these changes.
         * @param {string[]} names
         * @param {() => void} draw
         */
        watch(names, draw) {
            let known = "";
            const watcher = () => {
                const now = JSON.stringify(names.map((name) => values.get(name)));
                if (now === known) return;
                known = now;
                draw();
            };
            watchers.push(watcher);
            watcher();
        },
    };
})();

/** @param {HTMLElement} place */
function goTo(place) {
    if (place.tabIndex < 0) place.tabIndex = -1;
    place.focus({preventScroll: true});
    place.scrollIntoView();
}

/** What is scrolled to must not lie under the bar at the top, whose height varies. */
function fitToBar() {
    document.documentElement.style.scrollPaddingTop = `${(document.querySelector("nav")?.offsetHeight ?? 0) + 8}px`;
}

/** Shows the parts that need a script, and returns the page's data. */
function startPage() {
    document.documentElement.classList.remove("static");
    // Following a link within the page would replace the view in the address.
    addEventListener("click", (event) => {
        const link = event.target instanceof Element && event.target.closest("a");
        if (!link) return;
        event.preventDefault();
        view.change({});
        goTo(section(link.hash.slice(1)));
    });
    for (const bar of document.querySelectorAll("nav")) new ResizeObserver(fitToBar).observe(bar);
    return JSON.parse(section("data").textContent ?? "");
}
