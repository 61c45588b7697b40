// Leak suspects and waste.
/* exported showSuspects */

/**
 * @param {number} bytes
 * @param {string} summary
 * @param {string[]} details
 */
function memoryLine(bytes, summary, details) {
    return el("li", el("b", sizeText(bytes)), " ",
        el("div", summary, ...details.map((detail) => el("div.faint", " ", el("code", breakable(detail))))));
}

/** @param {Suspect} suspect */
function suspectLine(suspect) {
    /** @param {Holder} holder */
    const share = (holder) => suspect.kind === "loaders" ? numberText(holder.objects) : sizeText(holder.bytes);
    return memoryLine(suspect.bytes, suspect.summary, [
        ...suspect.holders.map((holder) => (suspect.holders.length > 1 ? `${share(holder)}: ` : "") + holder.path),
        ...suspect.holders_left_out ? [`and ${counted(suspect.holders_left_out, "more holder")}`] : [],
        ...suspect.also_held_by.map((holder) => `About ${sizeText(holder.bytes)} also: ${holder.path}`)]);
}

/** @param {HeapData} heap */
function showSuspects(heap) {
    const waste = heap.waste.filter((kind) => kind.notable).map((kind) => memoryLine(kind.bytes, kind.summary,
        kind.holders.map((holder) => `${sizeText(holder.bytes)} in ${holder.name}`)));
    section("memory").append(el("div.card.suspects",
        el("h4", heap.leak_suspects.length ? "Leak suspects" : "No leak suspect; the largest holders"),
        el("ul", ...(heap.leak_suspects.length ? heap.leak_suspects : heap.other_holders).map(suspectLine)),
        waste.length > 0 && el("h4", "Waste"), el("ul", ...waste)));
}
