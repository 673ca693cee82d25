// Which nodes to draw, and where. The same input always gives the same picture.
kb.graphLayout = {
  // At most `most` of the allowed nodes: the best connected, each with a few neighbours.
  part(nodes, allowed, most) {
    const byDegree = (a, b) => b.near.size - a.near.size;
    const seeds = nodes.filter(allowed).sort(byDegree);
    const chosen = new Set(seeds.slice(0, seeds.length <= most ? most : most / 5));
    for (const node of chosen) {
      const next = [...node.near].filter((other) => allowed(other) && !chosen.has(other)).sort(byDegree);
      for (const other of next.slice(0, 4)) if (chosen.size < most) chosen.add(other);
    }
    for (const node of seeds) if (chosen.size < most) chosen.add(node);
    return [...chosen];
  },

  // The centre, and as many neighbours as fit on an arc to either side. Each has a row of its own
  // there and `room` for its label, and the middle row is left to the centre.
  around(centre, near, width, height) {
    const ROW = 36;
    const reach = height / 2 - 26;
    const shown = near.slice(0, 4 * Math.floor(reach / ROW));
    const rows = Math.ceil(shown.length / 4);
    const room = Math.min(width / 2 - 24, 280);
    const [inner, outer] = [room / 2 + 8, Math.max(room / 2 + 8, (width - room) / 2 - 8)];
    Object.assign(centre, { x: width / 2, y: height / 2, room: Math.min(width - 24, 420) });
    shown.forEach((node, index) => {
      const [side, half] = [[-1, -1], [1, 1], [1, -1], [-1, 1]][index % 4];
      const rise = (Math.floor(index / 4) + 1) / Math.max(rows, 1.6);
      node.x = centre.x + side * (inner + (outer - inner) * Math.sqrt(1 - rise * rise));
      node.y = centre.y + half * rise * reach - 4;
      node.room = room;
    });
    return [centre, ...shown];
  },

  // A spring layout, stretched to fill the frame. Nodes repel more sideways, where labels are.
  spread(nodes, edges, width, height) {
    const ideal = Math.sqrt((width * height) / nodes.length) * 0.75;
    nodes.forEach((node, index) => {
      const radius = ideal * 0.6 * Math.sqrt(index);
      node.x = radius * Math.cos(index * 2.4);
      node.y = radius * Math.sin(index * 2.4);
      node.degree = 0;
      node.room = Math.min(180, width / 3);
    });
    for (const { a, b } of edges) for (const node of [a, b]) node.degree += 1;
    const ROUNDS = 250;
    for (let round = 0; round < ROUNDS; round++) {
      for (const node of nodes) {
        node.dx = -node.x * 0.9 * Math.min(1, height / width);
        node.dy = -node.y * 0.9 * Math.min(1, width / height);
        for (const other of nodes) {
          const x = node.x - other.x, y = node.y - other.y;
          const push = (ideal * ideal) / Math.max(x * x + y * y, 1) / 2;
          node.dx += x * push;
          node.dy += y * push;
        }
      }
      for (const { a, b } of edges) {
        const x = a.x - b.x, y = a.y - b.y;
        const pull = Math.hypot(x, y) / ideal / Math.sqrt(Math.min(a.degree, b.degree)) / 2;
        a.dx -= x * pull; a.dy -= y * pull;
        b.dx += x * pull; b.dy += y * pull;
      }
      const heat = (ideal / 2) * (1 - round / ROUNDS);
      for (const node of nodes) {
        const share = Math.min(0.3, heat / (Math.hypot(node.dx, node.dy) || 1));
        node.x += node.dx * share;
        node.y += node.dy * share;
      }
    }
    for (const [axis, size, margin] of [["x", width, Math.min(95, width / 5)], ["y", height, 32]]) {
      const values = nodes.map((node) => node[axis]);
      const low = Math.min(...values), span = Math.max(...values) - low;
      for (const node of nodes) {
        node[axis] = span < 1 ? size / 2 : margin + ((node[axis] - low) / span) * (size - 2 * margin);
      }
    }
  },
};
