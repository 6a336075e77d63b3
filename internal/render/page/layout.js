// Lays out the runs under one root in rows, readers above their producers.

const NODE = { width: 212, height: 62, gapX: 14, gapY: 26 };

// runsUnder returns the IDs of a run and of all it depends on, nearest first.
function runsUnder(runs, root) {
  const found = new Set([root]);
  for (const id of found) {
    for (const input of runs[id].inputs) found.add(input);
  }
  return [...found];
}

// layOut returns the top left corner of each of the runs, and the size of the whole.
function layOut(runs, ids) {
  const nodes = new Map(ids.map((id) => [id, { id, row: 0, wanted: [] }]));
  const inputsOf = (node) => [...new Set(runs[node.id].inputs)].filter((id) => nodes.has(id)).map((id) => nodes.get(id));

  // A plan lists producers first, so falling IDs visit each reader before its producers.
  for (const id of ids.toSorted((a, b) => b - a)) {
    const node = nodes.get(id);
    for (const input of inputsOf(node)) input.row = Math.max(input.row, node.row + 1);
  }
  const rows = [];
  for (const node of nodes.values()) (rows[node.row] ??= []).push(node);

  const pitch = NODE.width + NODE.gapX;
  const mean = (values) => values.reduce((sum, v) => sum + v, 0) / Math.max(values.length, 1);
  for (const row of rows) {
    // Each run goes under its readers, as nearly as its neighbours allow.
    row.sort((a, b) => mean(a.wanted) - mean(b.wanted));
    let free = -Infinity;
    for (const node of row) {
      node.x = Math.max(mean(node.wanted), free);
      free = node.x + pitch;
    }
    const drift = mean(row.map((node) => node.x - mean(node.wanted)));
    for (const node of row) {
      node.x -= drift;
      node.y = node.row * (NODE.height + NODE.gapY);
      const inputs = inputsOf(node);
      inputs.forEach((input, i) => input.wanted.push(node.x + (i - (inputs.length - 1) / 2) * pitch));
    }
  }

  const xs = [...nodes.values()].map((node) => node.x);
  const left = Math.min(...xs);
  for (const node of nodes.values()) node.x -= left;
  return {
    nodes: [...nodes.values()],
    edges: [...nodes.values()].flatMap((node) => inputsOf(node).map((input) => [node, input])),
    width: Math.max(...xs) - left + NODE.width,
    height: rows.length * (NODE.height + NODE.gapY) - NODE.gapY,
  };
}
