// The table of functions. It starts in the library's order, with causes first.

const MORE_ROWS = 200;
const ROLE_NOTES = { none: "", cause: "", caller: " (as caller)", ancestor: " (via callees)" };

// A row may owe its place to the measure that is not on show.
function formatVerdict({ verdict }, fn) {
  if (verdict !== "unclear") return MARKS[verdict] + verdict + ROLE_NOTES[fn.role];
  if (fn.verdict === "unclear") return "";
  return MARKS[fn.verdict] + (fn.flat.verdict === "unclear" ? "cum" : "flat") + ROLE_NOTES[fn.role];
}

// `key` orders the rows; a first click puts the largest first unless `ascending` is set.
const COLUMNS = [
  { title: "Function", ascending: true, key: (change, fn) => fn.name },
  { title: "Before", key: (change) => change.before, text: (change) => formatLevel(change.before) },
  { title: "After", key: (change) => change.after, text: (change) => formatLevel(change.after) },
  { title: "Change", key: differenceOf, text: (change) => formatDifference(differenceOf(change)) },
  { title: "Size of change", key: (change) => Math.abs(differenceOf(change)) },
  { title: "%", key: percentOf, text: (change, fn) => formatPercent(change, fn.presence) },
  { title: "95% interval", key: (change) => change.low ?? -Infinity, text: formatInterval },
  { title: "p", ascending: true, key: (change) => change.p ?? Infinity, text: formatP },
  {
    title: "Verdict",
    key: (change) => ["unclear", "improved", "regressed"].indexOf(change.verdict),
    text: formatVerdict,
  },
].filter((column) => data.judged || !["p", "Verdict"].includes(column.title));

class FunctionTable {
  constructor(onPick) {
    this.onPick = onPick;
    this.rows = functions.filter((fn) => fn.flat);
    // A finding must show without a click, even if only its cum value changed.
    const first = this.rows[0];
    const leadsByCum = first?.verdict !== "unclear" && first?.flat.verdict === "unclear";
    const leadsByFlat = first?.verdict !== "unclear" && !leadsByCum;
    this.measure = leadsByCum ? "cum" : leadsByFlat ? "flat" : data.sort;
    this.limit = data.first_rows;
    this.column = this.matches = null;

    const heading = add(byId("functions").tHead, "tr");
    for (const column of COLUMNS) {
      const cell = add(heading, "th");
      add(cell, "button", "", column.title).onclick = () => this.sortBy(column, cell);
    }
    offerChoice(byId("measure"), this.measure, (measure) => this.update({ measure }));
    byId("more").onclick = () => this.update({ limit: this.limit + MORE_ROWS });
  }

  sortBy(column, cell) {
    const ascending = column === this.column ? !this.ascending : Boolean(column.ascending);
    for (const other of cell.parentNode.children) other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    this.update({ column, ascending });
  }

  update(settings) {
    Object.assign(this, settings);
    const rows = this.rows.filter((fn) => !this.matches || this.matches(fn));
    if (this.column) {
      const key = (fn) => this.column.key(fn[this.measure], fn);
      const direction = this.ascending ? 1 : -1;
      rows.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
    }
    const largest = rows.reduce(
      (most, fn) => Math.max(most, Math.abs(differenceOf(fn[this.measure]))), 0);
    const shown = rows.slice(0, this.limit);
    const fragment = document.createDocumentFragment();
    for (const fn of shown) this.addRow(add(fragment, "tr"), fn, largest);
    byId("functions").tBodies[0].replaceChildren(fragment);

    const omitted = data.function_count - this.rows.length;
    byId("more").hidden = shown.length === rows.length;
    byId("row-count").textContent =
      `${formatNumber(shown.length)} of ${formatNumber(rows.length)} functions.` +
      (omitted ? ` Another ${formatNumber(omitted)} changed less and are not in this page.` : "");
  }

  addRow(row, fn, largest) {
    const change = fn[this.measure];
    add(add(row, "td"), "button", "name", fn.name).onclick = () => this.onPick(fn);
    for (const column of COLUMNS.slice(1)) {
      const cell = add(row, "td", change.verdict, column.text?.(change, fn));
      if (!column.text) addMeter(cell, differenceOf(change) / largest, change.verdict);
    }
  }
}

function addMeter(cell, fraction, verdict) {
  const meter = add(cell, "div", "meter");
  if (!fraction) return;
  const step = data.judged && verdict === "unclear" ? 2 : 4;
  add(meter, "div", (fraction > 0 ? "up" : "down") + step).style.cssText =
    `${fraction > 0 ? "left" : "right"}:50%;width:${Math.abs(fraction) * 50}%`;
}
