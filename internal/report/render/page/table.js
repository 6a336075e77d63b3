// The table of queries: it searches, sorts, and draws its rows as they come into view.

const ROWS_AT_ONCE = 100;
const ROWS_A_PAGE = 10;

const collator = new Intl.Collator("en", { numeric: true });
const nameColumn = { key: "name", title: "Query", first: 1, compare: (a, b) => collator.compare(a.name, b.name) };
const figureColumn = (key, title) => ({ key, title, first: -1, compare: (a, b) => (a[key]?.value ?? 0) - (b[key]?.value ?? 0) });
const FIGURE_COLUMNS = [
  figureColumn("cost", "Cost"),
  figureColumn("baseline", "Baseline"),
  figureColumn("saving", "Saving"),
  figureColumn("latency", "Latency"),
];

class Table {
  // onChoose is told of a query that is clicked or entered, and onStep of one that an arrow key reaches.
  constructor(queries, { onChoose, onStep }) {
    Object.assign(this, { queries, onChoose, onStep, body: byId("rows"), matches: [], search: "", selected: null });
    this.figures = FIGURE_COLUMNS.filter((column) => queries.some((query) => column.key in query));
    this.column = this.figures[0];
    this.direction = this.column.first;
    byId("columns").append(...[nameColumn, ...this.figures].map((column) =>
      element("th", { id: `sort-${column.key}`, className: `column-${column.key}`, onclick: () => this.sortBy(column) }, element("button", {}, column.title))));
    byId("scroller").onscroll = ({ target }) => {
      if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) this.drawRows(this.body.rows.length + ROWS_AT_ONCE);
    };
    this.body.onkeydown = (event) => this.moveByKey(event);
  }

  // filter keeps the queries that hold every word of a search. Skipped ones come last.
  filter(search) {
    const holds = matcher(search);
    const skipped = (query) => Number("skipped" in query);
    this.search = search;
    this.matches = this.queries
      .filter((query) => holds([query.name, query.source, query.expr, query.skipped ? `skipped ${query.skipped}` : ""].join("\n")))
      .sort((a, b) => skipped(a) - skipped(b) || this.direction * this.column.compare(a, b));
    byId("matches").textContent = `${count(this.matches.length)} of ${count(this.queries.length)}`;
    byId("no-match").hidden = this.matches.length > 0;
    for (const header of byId("columns").children) {
      const order = this.direction > 0 ? "ascending" : "descending";
      header.ariaSort = header.id === `sort-${this.column.key}` ? order : null;
    }
    this.body.replaceChildren();
    byId("scroller").scrollTop = 0;
    this.drawRows(ROWS_AT_ONCE);
  }

  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.first;
    this.column = column;
    this.filter(this.search);
  }

  // drawRows draws the first n rows, where they are not drawn yet.
  drawRows(n) {
    for (const query of this.matches.slice(this.body.rows.length, n)) this.body.append(this.makeRow(query));
    this.mark();
  }

  makeRow(query) {
    const name = element("td", { title: query.source },
      element("div", { className: "name" }, ...breakable(query.name)),
      element("div", { className: "place muted" }, element("bdi", { dir: "ltr" }, query.source)));
    const figures = this.figures.map(({ key }) => element("td", { className: `column-${key}` }, query[key]?.text ?? ""));
    if (query.skipped) figures[0].append(element("span", { className: "badge caution" }, "skipped"));
    if (query.saving?.value < 0) figures[this.figures.findIndex(({ key }) => key === "saving")].classList.add("caution");
    return element("tr", { tabIndex: -1, onclick: () => this.onChoose(query) }, name, ...figures);
  }

  selectedRow() {
    return this.body.rows[this.matches.indexOf(this.selected)];
  }

  // mark shows which row is selected. The table has one stop for Tab: that row, or else the first.
  mark() {
    for (const row of this.body.querySelectorAll("[tabindex='0']")) Object.assign(row, { tabIndex: -1, ariaSelected: null });
    const selected = this.selectedRow();
    if (selected) Object.assign(selected, { tabIndex: 0, ariaSelected: true });
    else if (this.body.rows.length > 0) this.body.rows[0].tabIndex = 0;
  }

  // select marks a query's row and scrolls the table to it, but not the page.
  select(query) {
    this.selected = query;
    const batches = Math.ceil((this.matches.indexOf(query) + 2) / ROWS_AT_ONCE);
    this.drawRows(batches * ROWS_AT_ONCE);
    const row = this.selectedRow()?.getBoundingClientRect();
    if (!row) return;
    const top = byId("sort-name").getBoundingClientRect().bottom;
    const edge = byId("scroller").getBoundingClientRect().bottom;
    // The table can reach below the window, until the page is scrolled.
    const bottom = top + 2 * row.height < innerHeight ? Math.min(edge, innerHeight) : edge;
    byId("scroller").scrollBy(0, Math.min(row.top - top, Math.max(0, row.bottom - bottom)));
  }

  moveByKey(event) {
    const from = event.target.sectionRowIndex;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      this.onChoose(this.matches[from]);
      return;
    }
    const last = this.matches.length - 1;
    const to = { ArrowDown: from + 1, ArrowUp: from - 1, PageDown: from + ROWS_A_PAGE, PageUp: from - ROWS_A_PAGE, Home: 0, End: last }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.onStep(this.matches[Math.max(0, Math.min(last, to))]);
    this.selectedRow().focus();
  }
}

// breakable lets a long name wrap between its words, and not in the middle of one.
function breakable(name) {
  return name.split(/(?<=[_:/.])|(?<=[a-z])(?=[A-Z])/).flatMap((piece) => [piece, element("wbr", {})]);
}
