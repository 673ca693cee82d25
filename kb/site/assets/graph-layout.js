// Which nodes to draw, and where. The same input always gives the same picture.
kb.graphLayout = {
  // At most `most` of the allowed nodes: around `centre` if given, else around the best connected.
  part(nodes, allowed, centre, most) {
    const byDegree = (a, b) => b.near.length - a.near.length;
    const seeds = centre ? [centre] : nodes.filter(allowed).sort(byDegree);
    const chosen = new Set(seeds.slice(0, centre || seeds.length <= most ? most : most / 5));
    for (const node of chosen) {
      const next = node.near.filter((other) => allowed(other) && !chosen.has(other)).sort(byDegree);
      for (const other of next.slice(0, node === centre ? most : 4)) {
        if (chosen.size < most) chosen.add(other);
      }
    }
    for (const node of seeds) if (chosen.size < most) chosen.add(node);
    return [...chosen];
  },

  // A spring layout, stretched to fill the frame. Nodes repel more sideways, where labels are.
  arrange(nodes, edges, width, height) {
    const ideal = Math.sqrt((width * height) / nodes.length) * 0.75;
    nodes.forEach((node, index) => {
      const radius = ideal * 0.6 * Math.sqrt(index);
      node.x = radius * Math.cos(index * 2.4);
      node.y = radius * Math.sin(index * 2.4);
      node.degree = 0;
    });
    for (const edge of edges) for (const node of edge) node.degree += 1;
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
      for (const [a, b] of edges) {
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
