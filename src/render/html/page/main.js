/** All is open in the markup, for readers without a script. Paper gets it all too. */
function foldFindings() {
    const hasFindings = section("finding-1") !== null;
    const folded = [...document.querySelectorAll(hasFindings ? ".witness, .words, .quiet" : ".words")]
        .filter((each, index) => index >= 2 || !each.closest("#finding-1"));
    for (const each of folded) each.removeAttribute("open");
    /** @type {Element[]} */
    let printed = [];
    addEventListener("beforeprint", () => {
        printed = [...document.querySelectorAll(":is(.witness, .quiet):not([open])")];
        for (const each of printed) each.toggleAttribute("open", true);
    });
    addEventListener("afterprint", () => printed.forEach((each) => each.removeAttribute("open")));
}

/** @param {ReportData} data */
function showReport({waits, stacks, account, heap}) {
    /** @type {Record<string, () => number>} */
    const searched = {};
    foldFindings();
    showWaits(waits);
    searched.stacks = showStacks(stacks);
    if (account) showAccount(account);
    if (heap) {
        showSuspects(heap);
        searched.memory = showTreemap(heap);
        searched.classes = showClasses(heap);
    } else {
        section("memory").append(el("p.card.note", "The heap was not read."));
    }
    for (const id of [...account ? [] : ["account"], ...heap ? [] : ["classes"]]) {
        for (const each of document.querySelectorAll(`#${id}, a[href='#${id}']`)) each.toggleAttribute("hidden", true);
    }
    showSearch(searched);
}

showReport(startPage());
