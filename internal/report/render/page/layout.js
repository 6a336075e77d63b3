// Places the runs of a graph in rows, readers above their inputs. dagre picks
// each run's row and column, and the column in which an edge passes a row.

const GAP = { across: 16, down: 20, underLabels: 14 };

// layOut takes nodes {id, width, height, inputs}, the root first. It sets each
// one's x and y, and returns the edges and the size of the whole.
function layOut(nodes) {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: GAP.across, edgesep: GAP.across });
  // dagre gets no heights, so that a row, and an edge that passes it, have one y.
  for (const node of nodes) graph.setNode(`run ${node.id}`, { width: node.width, height: 0 });
  const edges = edgesOf(nodes);
  for (const edge of edges) graph.setEdge(`run ${edge.reader.id}`, `run ${edge.input.id}`, edge.route);
  // The first order, depth first, has operands from left to right. Fewer crossings are not worth losing that.
  dagre.layout(graph, { disableOptimalOrderHeuristic: true, useDynamic: false });

  const rows = new Map();
  for (const node of nodes) {
    const { x, y } = graph.node(`run ${node.id}`);
    if (!rows.has(y)) rows.set(y, { nodes: [] });
    node.x = x - node.width / 2;
    node.row = rows.get(y);
    node.row.nodes.push(node);
  }
  const height = stack([...rows].sort(([a], [b]) => a - b).map(([, row]) => row));
  for (const edge of edges) {
    const passes = edge.route.points.slice(1, -1).filter(({ y }) => rows.has(y));
    edge.passes = passes.map(({ x, y }) => ({ x, row: rows.get(y) }));
  }
  const passing = edges.flatMap((edge) => edge.passes);
  const left = Math.min(...nodes.map((node) => node.x), ...passing.map((pass) => pass.x - 2));
  for (const thing of [...nodes, ...passing]) thing.x -= left;
  const width = Math.max(...nodes.map((node) => node.x + node.width), ...passing.map((pass) => pass.x + 2));
  return { edges, width, height };
}

// edgesOf returns an edge for each reader and input. A reader's edges leave it
// from left to right, and where it has several operands, each is labelled with its own.
function edgesOf(nodes) {
  const nodeOf = new Map(nodes.map((node) => [node.id, node]));
  return nodes.flatMap((reader) => {
    const operands = Map.groupBy(reader.inputs.keys(), (position) => reader.inputs[position]);
    const edges = [...operands].map(([id, positions], i) => ({
      reader,
      input: nodeOf.get(id),
      port: (i + 0.5) / operands.size,
      label: reader.inputs.length > 1 ? positions.map((position) => `$${position + 1}`).join(" ") : "",
      route: {},
    }));
    return edges.filter((edge) => edge.input);
  });
}

// stack sets the top and bottom of each row, and returns the height of all.
function stack(rows) {
  let top = 0;
  for (const row of rows) {
    row.nodes.sort((a, b) => a.x - b.x);
    for (const node of row.nodes) node.y = top;
    const depth = (node) => node.height + (node.inputs.length > 1 ? GAP.underLabels : 0);
    row.top = top;
    row.bottom = top + Math.max(...row.nodes.map(depth));
    // Edges in a wide graph go far sideways, and need more room to stay apart.
    top = row.bottom + GAP.down + 4 * Math.min(row.nodes.length - 1, 8);
  }
  return rows.at(-1).bottom;
}

// startOf returns where an edge leaves its reader.
const startOf = ({ reader, port }) => ({ x: reader.x + port * reader.width, y: reader.y + reader.height });

// pathOf returns an edge as an SVG path. It bends only between rows, so it never runs behind a node.
function pathOf(edge) {
  const start = startOf(edge);
  let from = { x: start.x, y: edge.reader.row.bottom };
  let path = `M${start.x},${start.y} V${from.y}`;
  const end = { x: edge.input.x + edge.input.width / 2, row: { top: edge.input.y, bottom: edge.input.y } };
  for (const { x, row } of [...edge.passes, end]) {
    const middle = (from.y + row.top) / 2;
    path += ` C${from.x},${middle} ${x},${middle} ${x},${row.top} V${row.bottom}`;
    from = { x, y: row.bottom };
  }
  return path;
}
