// The interactive graph: zoom, drag, filter by type and click through.
kb.onPage(async () => {
  const frame = document.querySelector(".kb-graph");
  if (!frame || frame.firstChild) return;
  const { element, graphLayout } = kb;
  const MOST_NODES = 120;
  const LABEL_LENGTH = 30;
  const KNOWN = { journal: "#5c6bc0", qa: "#00a37f", delta: "#ef8a17", debug: "#e5484d", pattern: "#ab47bc", plan: "#0e9bd8", file: "#8b93a1" };
  const SPARE = ["#b08900", "#d6409f", "#6d9f2f", "#a1694a"];

  const isWhole = Boolean(frame.dataset.source);
  const data = isWhole ? await (await fetch(frame.dataset.source)).json() : JSON.parse(frame.dataset.graph);
  const nodes = data.nodes.map(([title, type, url]) => ({ title, type, url, near: [] }));
  for (const [a, b] of data.edges) {
    nodes[a].near.push(nodes[b]);
    nodes[b].near.push(nodes[a]);
  }
  const types = [...new Set(nodes.map((node) => node.type))].sort();
  const others = types.filter((type) => !Object.hasOwn(KNOWN, type));
  const colour = (type) => (others.includes(type) ? SPARE[others.indexOf(type) % SPARE.length] : KNOWN[type]);
  const hidden = new Set();
  let centre = isWhole ? null : nodes[0];
  let shown = [], lines = [], view, drag;

  const svg = element("svg:svg", { role: "group", "aria-label": "Graph of notes" });
  const status = element("output", { "aria-live": "polite" });
  const boxes = types.map((type) => {
    const box = element("input", { type: "checkbox", checked: "", value: type });
    box.style.accentColor = colour(type);
    box.addEventListener("change", () => {
      hidden[box.checked ? "delete" : "add"](type);
      choose();
    });
    return element("label", {}, box, type);
  });
  const button = (sign, name, act) => {
    const made = element("button", { type: "button", "aria-label": name, title: name }, sign);
    made.addEventListener("click", act);
    return made;
  };
  const middle = () => [svg.clientWidth / 2, svg.clientHeight / 2];
  const buttons = element("span", { class: "kb-graph__zoom" },
    button("+", "Zoom in", () => zoom(1.4, ...middle())),
    button("−", "Zoom out", () => zoom(1 / 1.4, ...middle())),
    button("Fit", "Fit to the frame", choose));
  frame.classList.toggle("kb-graph--whole", isWhole);
  frame.append(element("div", { class: "kb-filters" }, ...boxes, buttons), svg);
  if (isWhole) {
    const finder = element("input", { type: "search", placeholder: "Part of a title" });
    finder.addEventListener("input", () => {
      const wanted = finder.value.trim().toLowerCase();
      const holders = wanted ? nodes.filter((node) => node.title.toLowerCase().includes(wanted)) : [];
      centre = holders.sort((a, b) => a.title.length - b.title.length)[0] ?? null;
      choose();
    });
    frame.append(element("div", { class: "kb-filters" }, element("label", {}, "Centre on ", finder), status));
  }

  function choose() {
    const allowed = (node) => node === centre || !hidden.has(node.type);
    shown = isWhole ? graphLayout.part(nodes, allowed, centre, MOST_NODES) : nodes.filter(allowed);
    const rank = new Map(shown.map((node, index) => [node, index]));
    const edges = shown.flatMap((a) => a.near.filter((b) => rank.get(b) > rank.get(a)).map((b) => [a, b]));
    graphLayout.arrange(shown, edges, svg.clientWidth, svg.clientHeight);
    view = { scale: 1, x: 0, y: 0 };
    lines = edges.map(([a, b]) => ({ a, b, drawn: element("svg:line") }));
    svg.replaceChildren(...lines.map((line) => line.drawn), ...shown.map(drawNode));
    status.value = shown.length < nodes.length
      ? `Showing ${shown.length} of ${nodes.length} notes and files`
      : `${nodes.length} notes and files`;
    place();
  }

  function drawNode(node) {
    const letters = [...node.title];
    const words = letters.length > LABEL_LENGTH ? `${letters.slice(0, LABEL_LENGTH - 1).join("")}…` : node.title;
    node.radius = Math.min(12, 4.5 + Math.sqrt(node.degree));
    node.label = element("svg:text", { y: node.radius + 13 }, words);
    node.width = 0;
    node.drawn = element("svg:a", { href: node.url, "data-type": node.type },
      element("svg:title", {}, node.title),
      element("svg:circle", { r: node.radius, fill: colour(node.type) }), node.label);
    node.drawn.classList.toggle("kb-centre", node === centre);
    for (const [event, isOn] of [["pointerenter", true], ["pointerleave", false]]) {
      node.drawn.addEventListener(event, () => {
        for (const { a, b, drawn } of lines) drawn.classList.toggle("kb-near", isOn && (a === node || b === node));
      });
    }
    return node.drawn;
  }

  // Labels keep their size at any zoom. One that would cover another waits for a closer look.
  function place() {
    const at = (node) => [node.x * view.scale + view.x, node.y * view.scale + view.y];
    for (const node of shown) node.width ||= node.label.getComputedTextLength();
    for (const { a, b, drawn } of lines) {
      const ends = [...at(a), ...at(b)];
      ["x1", "y1", "x2", "y2"].forEach((name, index) => drawn.setAttribute(name, ends[index]));
    }
    const taken = [], dots = shown.map(at);
    for (const node of shown) {
      const [x, y] = at(node);
      const half = node.width / 2 + 3;
      const inside = x > 0 && x < svg.clientWidth ? Math.min(Math.max(x, half), svg.clientWidth - half) : x;
      const isFree = (top) => taken.every((box) => Math.abs(box.top - top) > 14 || Math.abs(box.x - inside) > box.half + half);
      const isClear = (top) => dots.every(([a, b]) => Math.abs(top - 4 - b) > 9 || Math.abs(a - inside) > half + 4);
      const free = [node.radius + 13, -node.radius - 5].filter((below) => isFree(y + below));
      const offset = free.find((below) => isClear(y + below)) ?? (!isWhole || node === centre ? free[0] : undefined);
      if (offset) taken.push({ x: inside, top: y + offset, half });
      node.drawn.setAttribute("transform", `translate(${x} ${y})`);
      node.drawn.classList.toggle("kb-crowded", !offset);
      node.label.setAttribute("x", inside - x);
      node.label.setAttribute("y", offset ?? node.radius + 13);
    }
  }

  function zoom(factor, x, y) {
    const scale = Math.min(12, Math.max(0.3, view.scale * factor));
    const change = scale / view.scale;
    view = { scale, x: x - (x - view.x) * change, y: y - (y - view.y) * change };
    place();
  }

  svg.addEventListener("wheel", (event) => {
    if (!isWhole && !event.ctrlKey && !event.metaKey) return; // the wheel scrolls the note
    event.preventDefault();
    const box = svg.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - box.left, event.clientY - box.top);
  }, { passive: false });
  svg.addEventListener("pointerdown", ({ target, clientX, clientY }) => {
    drag = { node: shown.find((node) => node.drawn.contains(target)), x: clientX, y: clientY, isMoving: false };
  });
  svg.addEventListener("pointermove", ({ buttons, clientX, clientY, pointerId }) => {
    if (!drag || !buttons) return;
    const x = clientX - drag.x, y = clientY - drag.y;
    if (!drag.isMoving && Math.hypot(x, y) < 4) return;
    svg.setPointerCapture(pointerId); // which also keeps the release from following the link
    const [moved, scale] = drag.node ? [drag.node, view.scale] : [view, 1];
    moved.x += x / scale;
    moved.y += y / scale;
    Object.assign(drag, { x: clientX, y: clientY, isMoving: true });
    place();
  });
  svg.addEventListener("pointerup", () => (drag = null));
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  choose();
  let width = svg.clientWidth;
  new ResizeObserver(() => {
    if (svg.clientWidth && svg.clientWidth !== width) choose();
    width = svg.clientWidth;
  }).observe(frame);
});
