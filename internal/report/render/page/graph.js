// Draws the runs of one query, with zoom, and moves between them by keyboard.

// A graph starts with the runs nearest its top. More would be slow to lay out, and too many to read.
const NODES_AT_FIRST = 60;
// A node is as wide as its text, up to the first of these with which the graph fits.
const NODE_WIDTHS = [440, 330, 260, 205, 175];
const MANY_NODES = 24;
const SCROLLING_NODE_WIDTH = 230;
// Under the readable zoom a graph scrolls sideways, unless Fit is pressed.
const ZOOM = { least: 0.02, readable: 0.75, most: 2, step: 1.25 };
const SVG = "http://www.w3.org/2000/svg";

class Graph {
  // onSelect is told the ID of each run that is selected.
  constructor(runs, onSelect) {
    Object.assign(this, { runs, onSelect, view: byId("graph"), query: null });
    byId("zoom-in").onclick = () => this.zoomTo(this.zoom * ZOOM.step);
    byId("zoom-out").onclick = () => this.zoomTo(this.zoom / ZOOM.step);
    byId("zoom-reset").onclick = () => this.zoomTo(1);
    byId("zoom-fit").onclick = () => this.fit();
    byId("show-more").onclick = () => this.draw(this.query, this.selected.id, this.nodes[0].id, 2 * this.nodes.length);
    byId("show-result").onclick = () => this.draw(this.query, this.selected.id);
    this.view.onkeydown = (event) => this.moveByKey(event);
    this.view.onpointermove = (event) => this.drag(event);
    this.view.addEventListener("wheel", (event) => this.pinch(event), { passive: false });
    addEventListener("resize", () => this.resize());
  }

  // draw shows a query's runs from top down, with the given run selected or else the costliest.
  draw(query, runID, top = query.root, most = NODES_AT_FIRST) {
    const all = this.runsUnder(top);
    const shown = new Set(all.slice(0, most));
    this.query = query;
    this.nodes = [...shown].map((id) => {
      const { inputs } = this.runs[id];
      const goesOn = inputs.some((input) => !shown.has(input));
      return { id, inputs, goesOn, button: this.makeButton(id, goesOn) };
    });
    byId("cut").textContent = all.length > shown.size ? `Showing ${count(shown.size)} of ${count(all.length)} runs.` : "";
    byId("show-more").hidden = all.length === shown.size;
    byId("show-result").hidden = top === query.root;
    this.arrange();
    const costliest = this.nodes.reduce((a, b) => (this.runs[b.id].share > this.runs[a.id].share ? b : a));
    this.select(this.nodes.find((node) => node.id === runID) ?? costliest);
  }

  // runsUnder returns the IDs of a run and of all it depends on, nearest first.
  runsUnder(root) {
    const found = new Set([root]);
    for (const id of found) {
      for (const input of this.runs[id].inputs) found.add(input);
    }
    return [...found];
  }

  makeButton(id, goesOn) {
    const run = this.runs[id];
    const shared = run.readers.length > 1;
    const tag = [run.role, shared && `${count(run.readers.length)} queries`].filter(Boolean).join(", ");
    const cost = shared && run.share > 0 ? [element("b", {}, run.part), ` of ${run.cost}`] : [run.cost];
    const button = element("button", { className: `node ${run.style}`, id: `run-${id}`, tabIndex: -1 },
      element("span", { className: "op" }, run.title ?? run.label),
      element("span", { className: "foot" },
        element("span", { className: "result" }, run.subtitle ?? ""),
        element("span", { className: "tag" }, tag),
        element("span", { className: "cost" }, ...cost)));
    if (goesOn) button.append(element("span", { className: "goes-on" }, "more below…"));
    button.onclick = () => this.select(this.nodes.find((node) => node.id === id));
    // The square root keeps a tenth of the cost visible beside the whole.
    button.style.setProperty("--share", `${Math.round(85 * Math.sqrt(run.share / this.query.cost.value || 0))}%`);
    return button;
  }

  // room returns the width that a graph can have without scrolling.
  room() {
    return this.view.clientWidth - 2 * parseFloat(getComputedStyle(this.view).paddingLeft);
  }

  // arrange lays the graph out, with the widest nodes that the room allows.
  arrange() {
    this.canvas = element("div", { className: "canvas" }, ...this.nodes.map((node) => node.button));
    this.frame = element("div", { className: "frame" }, this.canvas);
    this.view.replaceChildren(this.frame);
    this.arrangedFor = this.room();
    // A large graph scrolls whatever the width, and is laid out just once.
    for (const widest of this.nodes.length > MANY_NODES ? [SCROLLING_NODE_WIDTH] : NODE_WIDTHS) {
      this.layOutAt(widest);
      if (this.layout.width <= this.arrangedFor) break;
    }
    for (const { button, x, y } of this.nodes) Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
    this.drawEdges();
    const root = this.nodes[0];
    this.zoomTo(Math.max(ZOOM.readable, Math.min(1, this.arrangedFor / this.layout.width)), root.x + root.width / 2);
  }

  // layOutAt measures the nodes, whose text wraps at the widest, and places them.
  layOutAt(widest) {
    this.canvas.style.setProperty("--widest", `${widest}px`);
    for (const node of this.nodes) Object.assign(node, { width: node.button.offsetWidth, height: node.button.offsetHeight });
    this.layout = layOut(this.nodes);
  }

  drawEdges() {
    const svg = document.createElementNS(SVG, "svg");
    this.canvas.prepend(svg);
    for (const edge of this.layout.edges) {
      edge.path = svg.appendChild(document.createElementNS(SVG, "path"));
      edge.path.setAttribute("d", pathOf(edge));
      if (edge.label === "") continue;
      const { x, y } = startOf(edge);
      const label = this.canvas.appendChild(element("span", { className: "operand" }, edge.label));
      Object.assign(label.style, { left: `${x}px`, top: `${y + 4}px` });
    }
  }

  resize() {
    if (byId("drawing").hidden || this.room() === this.arrangedFor) return;
    const focused = this.view.contains(document.activeElement);
    this.arrange();
    this.mark();
    if (focused) this.selected.button.focus({ preventScroll: true });
  }

  // zoomTo scales the graph. The point at x, or else what is in the middle, comes to the middle.
  zoomTo(zoom, x = this.middle()) {
    this.zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, zoom));
    this.canvas.style.scale = this.zoom;
    this.frame.style.width = `${Math.floor(this.layout.width * this.zoom)}px`;
    this.frame.style.height = `${this.layout.height * this.zoom}px`;
    this.view.scrollLeft = x * this.zoom - this.room() / 2;
    byId("zoom-reset").textContent = `${Math.round(100 * this.zoom)}%`;
  }

  middle() {
    return (this.view.scrollLeft + Math.min(this.room(), this.frame.offsetWidth) / 2) / this.zoom;
  }

  fit() {
    const around = byId("drawing").offsetHeight - this.frame.offsetHeight;
    this.zoomTo(Math.min(1, this.room() / this.layout.width, (innerHeight - around) / this.layout.height));
    byId("drawing").scrollIntoView({ block: "nearest" });
  }

  // pinch zooms. Browsers report a pinch on a touchpad as the wheel with Ctrl.
  pinch(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoomTo(this.zoom * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100));
  }

  drag(event) {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    this.view.scrollBy(-event.movementX, 0);
    scrollBy(0, -event.movementY);
  }

  moveByKey(event) {
    const { edges } = this.layout;
    const from = this.selected;
    const beside = (step) => from.row.nodes[from.row.nodes.indexOf(from) + step];
    const moves = {
      ArrowDown: () => edges.find((edge) => edge.reader === from)?.input,
      ArrowUp: () => edges.find((edge) => edge.input === from)?.reader,
      ArrowLeft: () => beside(-1),
      ArrowRight: () => beside(1),
      Home: () => this.nodes[0],
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.select(moves[event.key]() ?? from);
    this.focus();
  }

  // descend draws the graph anew, with the selected run at its top.
  descend() {
    this.draw(this.query, this.selected.id, this.selected.id);
    this.focus();
  }

  focus() {
    this.selected.button.focus({ preventScroll: true });
    this.selected.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  select(node) {
    this.selected = node;
    this.mark();
    this.onSelect(node.id);
  }

  // mark shows which node is selected, and makes it the graph's one stop for Tab.
  mark() {
    for (const node of this.nodes) {
      node.button.ariaCurrent = node === this.selected;
      node.button.tabIndex = node === this.selected ? 0 : -1;
    }
    for (const { path, reader, input } of this.layout.edges) {
      path.classList.toggle("near", reader === this.selected || input === this.selected);
    }
  }
}
