// Joins the table, the graph and the address.

const { queries, runs } = JSON.parse(byId("plan").textContent);
const READERS_AT_FIRST = 5;

const graph = new Graph(runs, describeRun);
const table = new Table(queries, {
  onChoose(query) {
    show(query);
    record();
    bringIntoView();
  },
  onStep: show,
});

const record = (gesture) => address.record({ query: table.selected.id, search: table.search }, gesture);

function search(words) {
  byId("search").value = words;
  table.filter(words);
}

// show selects a query, and in its graph the given run.
function show(query, runID) {
  const changed = query !== table.selected;
  table.select(query);
  if (!changed) return;
  byId("stale").hidden = true;
  byId("query-name").textContent = query.name;
  byId("query-facts").textContent = query.facts;
  byId("query-expr").textContent = query.expr;
  byId("query-cost").textContent = query.costs ?? "";
  byId("query-note").textContent = query.skipped ? `Skipped: ${query.skipped}` : query.note ?? "";
  byId("drawing").hidden = "skipped" in query;
  if (!query.skipped) graph.draw(query, runID);
  // A query is read from its top, wherever the last one was left.
  if (byId("detail").getBoundingClientRect().top < 0) byId("detail").scrollIntoView();
}

// bringIntoView scrolls to the selected query where it lies under the table, as on a phone.
function bringIntoView() {
  if (byId("detail").offsetLeft === byId("list").offsetLeft) byId("detail").scrollIntoView();
}

function describeRun(id, mostReaders = READERS_AT_FIRST) {
  const run = runs[id];
  const others = run.readers.map((q) => queries[q]).filter((query) => query !== table.selected);
  const links = others.slice(0, mostReaders).map((query) => element("button", { className: "link reader", onclick: () => follow(query, id) }, query.name));
  if (others.length > links.length) {
    const showAll = () => {
      describeRun(id, Infinity);
      byId("run").querySelectorAll(".reader")[mostReaders].focus();
    };
    links.push(element("button", { className: "link", id: "all-readers", onclick: showAll }, `and ${count(others.length - links.length)} more…`));
  }
  const readers = element("p", { className: "links muted" }, others.length > 0 ? "Shared with " : "No other query reads it.");
  for (const link of links) readers.append(link);
  // A label that its node shows whole needs only a line here.
  const label = element("p", { className: run.title ? "label" : "label one-line" }, run.label);
  byId("run").replaceChildren(label, element("p", {}, run.facts), readers, element("p", {}, element("code", {}, run.result)));
  if (graph.selected.goesOn) label.after(element("button", { className: "link", id: "descend", onclick: () => graph.descend() }, "Draw the graph from this run down"));
  byId("run").scrollTop = 0;
}

// follow goes to another reader of a run, and takes the table along.
function follow(query, runID) {
  if (!table.matches.includes(query)) search("");
  show(query, runID);
  record();
  graph.selected.button.focus({ preventScroll: true });
}

byId("search").oninput = ({ target }) => {
  table.filter(target.value);
  show(table.matches.includes(table.selected) ? table.selected : table.matches[0] ?? table.selected);
  record("typing");
};
// A held key repeats faster than browsers let the address change.
byId("rows").onkeyup = ({ key }) => {
  if (key !== "Tab" && key !== "Shift") record("stepping");
};
byId("to-list").onclick = () => byId("list").scrollIntoView();

history.scrollRestoration = "manual";
address.follow((fields) => {
  const named = queries.find((query) => query.id === fields.query);
  search(fields.search ?? "");
  show(named ?? table.matches[0] ?? table.selected ?? queries[0]);
  byId("stale").hidden = !fields.query || Boolean(named);
  if (named) bringIntoView();
  else if (fields.search || scrollY > 0) byId("search").scrollIntoView({ block: "nearest" });
});
