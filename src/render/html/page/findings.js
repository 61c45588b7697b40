// The findings, and what was checked.
/* exported showFindings, showChecks */

/** @param {Witness} witness */
function witnessStack(witness) {
    const stack = el("div.stack");
    /** @param {boolean} showsAll */
    function draw(showsAll) {
        const shown = witness.frames.filter((frame) => showsAll || frame.telling);
        stack.replaceChildren();
        let next = 0;
        for (const frame of shown) {
            const isJustLambda = frame.index === next + 1 && witness.frames[next]?.text.includes("$$Lambda");
            if (frame.index > next && !isJustLambda) stack.append(gap(frame.index - next, showsAll));
            const isJdk = /^(java|javax|jdk|sun|com\.sun)\./.test(frame.text);
            const isOwn = frame.application || (!isJdk && !witness.frames.some((each) => each.application));
            const notes = frame.approximate && !frame.index ? ["approximate: stopped between safepoints"] : [];
            stack.append(frameLine(frame.text, frame.kind !== "java" ? "native" : isOwn ? "own" : "jdk",
                [...notes, ...frame.locks]));
            next = frame.index + 1;
        }
        if (next < (witness.depth ?? 0)) stack.append(gap((witness.depth ?? 0) - next, showsAll));
        if (witness.incomplete) stack.append(el("div.lock", `incomplete: ${witness.incomplete}`));
    }
    /**
     * @param {number} count
     * @param {boolean} isFinal
     */
    function gap(count, isFinal) {
        const phrase = `\u22ef ${counted(count, "frame")}`;
        return isFinal ? el("div.gap", phrase) : button("gap", () => draw(true), phrase);
    }
    draw(false);
    return stack;
}

/**
 * @param {Witness} witness
 * @param {boolean} isOpen
 */
function witnessView(witness, isOpen) {
    const names = witness.threads.map(threadLabel);
    const who = witness.count === 1 ? names[0] : counted(witness.count, "thread");
    const view = el("details.witness", el("summary", el("b", who), " ", el("span.role", witness.role)),
        witness.count > 1 && el("p.names", names.join(", "), witness.count > names.length && ", \u2026"),
        witness.depth !== null && witnessStack(witness));
    view.toggleAttribute("open", isOpen);
    return view;
}

/**
 * @param {Finding} finding
 * @param {number} index
 */
function findingView(finding, index) {
    const objects = finding.objects.map((object) => el("li",
        object.retained_bytes !== null && el("b", `${sizeText(object.retained_bytes)} `),
        el("code", `${object.description} ${shortAddress(object.address)}`), ` ${object.role}`));
    const steps = finding.next.map((step) =>
        el("li", step.text, step.command && " ", step.command && el("code.command", step.command)));
    return el(`article.card.finding.${finding.certainty === "certain" ? "certain" : "likely"}`,
        el("h3", el("span.rank", String(index + 1)), el("span", finding.title)),
        el("p", finding.explanation),
        finding.caveat && el("p.caveat", finding.caveat),
        finding.similar > 0 && el("p", `The same lines are in ${counted(finding.similar, "more case")}, for ` +
            `${counted(finding.threads_held_up, "thread")} in all.`),
        ...finding.groups.map((witness, place) => witnessView(witness, index === 0 && place < 2)),
        objects.length > 0 && el("ul.objects", ...objects),
        el("div.next", el("h4", "Next"), el("ul", ...steps)));
}

/**
 * @param {Summary} summary
 * @param {boolean} isComplete
 */
function summaryView(summary, isComplete) {
    /** @param {string[]} lines */
    const list = (lines) => lines.length > 0 && el("ul.objects", ...lines.map((line) => el("li", line)));
    return el(`article.card.finding.${summary.outcome === "clear" && isComplete ? "clear" : "likely"}`,
        el("h3", summary.headline), el("p", summary.remark), list(summary.doubts),
        el("p", summary.census), list(summary.activities));
}

/** @param {ReportData} data */
function showFindings(data) {
    const more = data.finding_count - data.findings.length;
    section("findings").append(...data.findings.map(findingView));
    if (more) section("findings").append(el("p.note", `jloupe why --limit shows ${counted(more, "more finding")}.`));
    if (!data.finding_count) section("findings").append(summaryView(data.summary, data.complete));
    if (data.series) {
        section("findings").append(el("article.card", el("h3", data.series.heading),
            el("ul.objects", ...data.series.lines.map((line) => el("li", line)))));
    }
}

/** @param {Check[]} checks */
function showChecks(checks) {
    /** @type {Record<string, string>} */
    const phrase = {clear: "no", found: "found", unsure: "unsure", not_checked: "not checked", not_applicable: "n/a"};
    section("checks").append(el("ul.card.checks", ...checks.map((check) => el("li",
        el("span", capitalized(check.subject), check.note && el("small", check.note),
            check.result === "clear" && check.scope && el("small", check.scope)),
        el(`span.badge.${check.result}`, phrase[check.result])))));
}
