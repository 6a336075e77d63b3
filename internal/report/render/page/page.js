// Fills the query table and draws the selected query's plan. Users' text only
// ever enters the page as text nodes.

const { queries, runs } = JSON.parse(document.getElementById("plan").textContent);

// The table grows by ROWS_AT_ONCE as it scrolls, and a graph stops at MAX_NODES.
const ROWS_AT_ONCE = 100;
const MAX_NODES = 400;
const MAX_READERS = 40;
// Room for the padding and a scroll bar, in pixels.
const GRAPH_MARGIN = 44;

const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function markCurrent(parent, current) {
  parent.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
}

// The table.

const collator = new Intl.Collator("en", { numeric: true });
const figureColumn = (key, title) => ({ key, title, first: -1, compare: (a, b) => (a[key]?.value ?? 0) - (b[key]?.value ?? 0) });
const nameColumn = { key: "name", title: "Query", first: 1, compare: (a, b) => collator.compare(a.name, b.name) };
const figureColumns = [
  figureColumn("cost", "Cost"),
  figureColumn("baseline", "Baseline"),
  figureColumn("saving", "Saving"),
  figureColumn("latency", "Latency"),
].filter((column) => queries.some((query) => column.key in query));

const table = { column: figureColumns[0], direction: -1, matches: [], selected: null };

function makeRow(query) {
  const name = element("td", { title: `${query.name}\n${query.source}` },
    element("div", { className: "name" }, query.name),
    element("div", { className: "muted" }, query.place));
  const figures = figureColumns.map((column) => element("td", {}, query[column.key]?.text ?? ""));
  const row = element("tr", { tabIndex: 0, onfocus: () => selectQuery(query), onclick: () => selectQuery(query) }, name, ...figures);
  if (query === table.selected) row.setAttribute("aria-current", "true");
  return row;
}

function addRows() {
  const shown = byId("rows").children.length;
  byId("rows").append(...table.matches.slice(shown, shown + ROWS_AT_ONCE).map(makeRow));
}

function fillTable() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  table.matches = queries
    .filter((query) => words.every((word) => query.searchText.includes(word)))
    .sort((a, b) => table.direction * table.column.compare(a, b));
  byId("matches").textContent = `${count(table.matches.length)} of ${count(queries.length)}`;
  for (const header of byId("columns").children) {
    const order = table.direction > 0 ? "ascending" : "descending";
    header.ariaSort = header.id === `sort-${table.column.key}` ? order : null;
  }
  byId("rows").replaceChildren();
  byId("scroller").scrollTop = 0;
  addRows();
}

function sortBy(column) {
  table.direction = column === table.column ? -table.direction : column.first;
  table.column = column;
  fillTable();
}

// The graph.

function selectQuery(query) {
  if (query === table.selected) return;
  table.selected = query;
  markCurrent(byId("rows"), byId("rows").children[table.matches.indexOf(query)]);
  byId("query-name").textContent = query.name;
  byId("query-facts").textContent = query.facts;
  byId("query-expr").textContent = query.expr;
  byId("query-expr").hidden = query.expr === "";
  drawGraph(query);
}

function drawEdges(edges) {
  const SVG = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(SVG, "svg");
  for (const [reader, producer] of edges) {
    const [from, to] = [reader.x + reader.width / 2, producer.x + producer.width / 2];
    const top = reader.y + NODE.height;
    const middle = (top + producer.y) / 2;
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", `M${from},${top} C${from},${middle} ${to},${middle} ${to},${producer.y}`);
  }
  return svg;
}

function makeNode({ id, x, y, width }, query) {
  const run = runs[id];
  const readers = run.readers.length > 1 ? `, ${count(run.readers.length)} queries` : "";
  const about = run.role ? element("span", { className: "tag" }, run.role + readers) : element("span", { className: "result" }, run.result);
  const node = element("button", { className: `node ${run.style}`, id: `run-${id}`, title: `${run.label}\n${run.result}`, onclick: () => selectRun(id) },
    element("span", { className: "op" }, run.label),
    element("span", { className: "foot" }, about, element("span", {}, run.cost)));
  Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${NODE.height}px` });
  // The square root keeps a tenth of the cost visible beside the whole.
  node.style.setProperty("--share", `${Math.round(85 * Math.sqrt(run.share / query.cost.value || 0))}%`);
  return node;
}

function drawGraph(query) {
  const all = runsUnder(runs, query.root);
  const ids = all.slice(0, MAX_NODES);
  const graph = byId("graph");
  const { nodes, edges, width, height } = layOut(runs, ids, graph.clientWidth - GRAPH_MARGIN);
  const canvas = element("div", { className: "canvas" }, drawEdges(edges), ...nodes.map((node) => makeNode(node, query)));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  graph.replaceChildren(canvas);
  byId("cut").textContent = all.length > ids.length ? `Showing the ${ids.length} runs nearest the result, of ${count(all.length)}.` : "";
  graph.scrollTo(nodes[0].x + (nodes[0].width - graph.clientWidth) / 2, 0);
  selectRun(ids.reduce((costliest, id) => (runs[id].share > runs[costliest].share ? id : costliest)));
}

function selectRun(id) {
  const run = runs[id];
  markCurrent(byId("graph"), byId(`run-${id}`));
  const others = run.readers.map((q) => queries[q]).filter((query) => query !== table.selected);
  const links = others.slice(0, MAX_READERS).map((query) => element("button", { onclick: () => selectQuery(query) }, query.name));
  const rest = others.length > links.length ? `and ${count(others.length - links.length)} more` : "";
  byId("run").replaceChildren(
    element("p", {}, element("b", {}, run.label), `: ${run.facts}`),
    element("p", {}, element("code", {}, run.result)),
    element("p", { className: "muted" }, others.length > 0 ? "Shared with " : "No other query reads it.", ...links, rest));
}

// Start.

for (const query of queries) query.searchText = `${query.name}\n${query.source}\n${query.expr}`.toLowerCase();
byId("columns").append(...[nameColumn, ...figureColumns].map((column) =>
  element("th", { id: `sort-${column.key}`, onclick: () => sortBy(column) }, element("button", {}, column.title))));
byId("search").oninput = () => {
  fillTable();
  if (table.matches.length > 0 && !table.matches.includes(table.selected)) selectQuery(table.matches[0]);
};
byId("scroller").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows();
};
byId("rows").onkeydown = (event) => {
  const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
  if (next) {
    event.preventDefault();
    next.focus();
  }
};
fillTable();
selectQuery(table.matches[0]);
