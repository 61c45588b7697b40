/** @param {ReportData} data */
function showSummary(data) {
    const {target} = data;
    const name = data.main || "JVM";
    const virtual = data.stacks.virtual_threads;
    const facts = [
        ...target.pid ? [[target.core ? "Core of process" : "Process", String(target.pid)]] : [],
        ["Java", target.version.replace(/[-+].*/, "")],
        ["Threads", numberText(data.thread_count) + (virtual ? ` (${numberText(virtual)} virtual)` : "")],
        ...data.heap ? [["Reachable", sizeText(data.heap.bytes)]] : [],
        ...target.time ? [["Taken", target.time.replace("T", " ").replace("Z", " UTC")]] : [],
    ];
    const subject = target.pid ? `${name} ${target.pid}` : name;
    document.title = visible(`${subject}: ${data.findings[0]?.title ?? data.summary.headline.toLowerCase()}`);
    section("summary").append(el("h1", name),
        el("dl", ...facts.map(([label, value]) => el("div", el("dt", label), el("dd", value)))),
        ...(data.complete ? [] : data.warnings).map((warning) => el("p.warning", capitalized(warning))));
}

/** @param {ReportData} data */
function showFooter(data) {
    const hasValues = data.heap?.parts.some((part) => part.value);
    section("footer").append(`Made by jloupe ${data.jloupe}. `,
        `Field values are ${hasValues ? "included" : "left out"}. `,
        `System properties and the command line are ${data.properties ? "included" : "left out"}.`,
        ...(data.complete ? data.warnings : []).map((remark) => el("p", `${capitalized(remark)}.`)));
}

/** @param {ReportData} data */
function showReport(data) {
    showSummary(data);
    showFindings(data);
    showWaits(data);
    showChecks(data.checks);
    showStacks(data.stacks);
    showAccount(data.account);
    showSuspects(data.heap);
    showMemory(data.heap);
    showClasses(data.heap);
    showVm(data);
    showFooter(data);
}

showReport(JSON.parse(section("data").textContent ?? ""));
