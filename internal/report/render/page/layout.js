// Lays out the runs under one root in rows, readers above their producers.

const NODE = { narrowest: 200, widest: 440, height: 44, gapX: 14, gapY: 22 };

// runsUnder returns the IDs of a run and of all it depends on, nearest first.
function runsUnder(runs, root) {
  const found = new Set([root]);
  for (const id of found) {
    for (const input of runs[id].inputs) found.add(input);
  }
  return [...found];
}

// layOut returns the top left corner and the width of each of the runs, and the
// size of the whole. Runs grow to fill the room that their fullest row leaves.
function layOut(runs, ids, room) {
  const nodes = new Map(ids.map((id) => [id, { id, row: 0, wanted: [] }]));
  const inputsOf = (node) => [...new Set(runs[node.id].inputs)].filter((id) => nodes.has(id)).map((id) => nodes.get(id));

  // A plan lists producers first, so falling IDs visit each reader before its producers.
  for (const id of ids.toSorted((a, b) => b - a)) {
    const node = nodes.get(id);
    for (const input of inputsOf(node)) input.row = Math.max(input.row, node.row + 1);
  }
  const rows = [];
  for (const node of nodes.values()) (rows[node.row] ??= []).push(node);

  const fitting = Math.floor((room + NODE.gapX) / Math.max(...rows.map((row) => row.length))) - NODE.gapX;
  const width = Math.min(NODE.widest, Math.max(NODE.narrowest, fitting));
  const pitch = width + NODE.gapX;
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
      node.width = width;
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
    width: Math.max(...xs) - left + width,
    height: rows.length * (NODE.height + NODE.gapY) - NODE.gapY,
  };
}
