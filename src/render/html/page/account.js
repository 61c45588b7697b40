// Where the process's memory went: by use, against each limit, and by owner.
/* exported showAccount */

/**
 * @param {?number} bytes
 * @param {boolean} isEstimate
 * @param {string} lacking
 */
function bytesCell(bytes, isEstimate = false, lacking = "") {
    return el("td.number", bytes === null ? lacking : (isEstimate ? "~" : "") + sizeText(bytes));
}

/**
 * @param {HTMLElement} cell
 * @param {?number} part
 * @param {?number} whole
 */
function withBar(cell, part, whole) {
    cell.classList.add("bar");
    cell.style.setProperty("--share", percentText(part && whole ? Math.min(part, whole) : 0, whole ?? 0));
    return cell;
}

/**
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
function accountTable(headings, rows) {
    const head = el("tr", ...headings.map((name, index) => el(index ? "th.number" : "th", name)));
    return el("div.card", el("table.account", el("thead", head), el("tbody", ...rows)));
}

/**
 * @param {string} label
 * @param {?string} note
 */
function labelCell(label, note) {
    return el("td", breakable(label), note ? el("span.note", ` ${note}`) : null);
}

/** @param {AccountOwners} owners */
function ownerRows(owners) {
    /**
     * @param {string} label
     * @param {{objects: number, bytes: number}} amount
     */
    const part = (label, amount) => amount.objects ? [el("tr", el("td.part", breakable(label)),
        el("td.number", numberText(amount.objects)), bytesCell(amount.bytes, owners.estimate))] : [];
    return [
        el("tr", labelCell(capitalized(`${owners.noun}s`), owners.note), el("td.number", numberText(owners.objects)),
            bytesCell(owners.allocated_bytes, owners.estimate)),
        ...owners.holders.flatMap((holder) => part(`held by ${holder.name}`, holder)),
        ...part("held only softly", owners.softly_held),
        ...part("garbage, which only awaits a collection", owners.garbage),
    ];
}

/** @param {AccountData} account */
function showAccount(account) {
    const total = account.resident_bytes;
    const uses = account.uses.filter((row) => row.resident_bytes !== 0 || row.allocated_bytes).map((row) =>
        el("tr", labelCell(row.label, row.note),
            withBar(bytesCell(row.resident_bytes, row.estimate, "not checked"), row.resident_bytes, total),
            bytesCell(row.allocated_bytes)));
    uses.push(el("tr", el("td", "In all"), bytesCell(total, account.estimate, "not checked"), el("td")));
    const limits = account.limits.map((row) => el("tr", labelCell(row.label, row.reached ? "at its limit" : null),
        withBar(bytesCell(row.used_bytes), row.used_bytes, row.limit_bytes),
        bytesCell(row.limit_bytes, false, row.checked ? "none" : "not checked")));
    const owners = [...account.owners].sort((a, b) => b.allocated_bytes - a.allocated_bytes).flatMap(ownerRows);
    const loaders = account.loaders.map((row) =>
        el("tr", labelCell(row.summary, null), el("td.number", numberText(row.classes)),
            bytesCell(row.committed_bytes)));
    section("account").append(el("div.halves", accountTable(["Use", "Resident", "Allocated"], uses), el("div",
        accountTable(["Limit", "Used", "Of"], limits),
        owners.length > 0 && accountTable(["Native memory by owner", "Objects", "Allocated"], owners),
        loaders.length > 0 && accountTable(["Metaspace by loader", "Classes", "Allocated"], loaders))));
}
