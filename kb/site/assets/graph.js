// The graph page, and the small graph of a note. The data's form is in pages/graph_data.py.
kb.onPage(async () => {
  const frame = document.querySelector(".kb-graph");
  if (!frame || frame.firstChild) return;
  const { element, graphLayout } = kb;
  const MOST_NODES = 120;
  const COLOURS = ["#5c6bc0", "#00a37f", "#ef8a17", "#e5484d", "#ab47bc", "#0e9bd8", "#b08900", "#f06eb4", "#6d9f2f", "#8d5a3b"];
  const FILE_COLOUR = "#8b93a1";

  const isWhole = Boolean(frame.dataset.source);
  const data = isWhole
    ? await fetch(frame.dataset.source).then((response) => response.json()).catch(() => null)
    : JSON.parse(frame.dataset.graph);
  if (!data) return frame.append(element("p", { class: "kb-failed" }, "The graph failed to load. Try again."));
  // Past the palette, hues follow the golden angle, which never comes back to one.
  const colour = (type, rank = data.ranks[type]) =>
    type === "file" ? FILE_COLOUR : COLOURS[rank] ?? `oklch(${rank % 2 ? 0.5 : 0.78} 0.12 ${(rank * 137.508) % 360})`;
  const nodes = data.nodes.map(([title, type, url], at) => {
    const key = decodeURIComponent(url.replace(/^(\.\.\/)+|\/$|\.html$/g, ""));
    return { title, type, url, key, aliases: data.aliases?.[at] ?? [], colour: colour(type), near: new Set(), out: new Set() };
  });
  for (const [a, b] of data.edges.map((edge) => edge.map((index) => nodes[index]))) {
    a.out.add(b);
    a.near.add(b);
    b.near.add(a);
  }
  const related = (data.related ?? []).map(([a, b]) => ({ a: nodes[a], b: nodes[b], isRelated: true }));
  const hidden = new Set();
  const view = new kb.GraphView(isWhole);
  const controls = isWhole && kb.graphFinder(nodes, choose);
  let centre = isWhole ? null : nodes[0];

  function choose(node, { remember } = {}) {
    centre = node;
    const url = kb.urlWith({ centre: node?.key });
    history[remember && url.href !== location.href ? "pushState" : "replaceState"](history.state, "", url);
    draw();
  }

  function draw() {
    const { clientWidth: width, clientHeight: height } = view.svg;
    const allowed = (node) => node !== centre && !hidden.has(node.type);
    const notesFirst = (a, b) => (a.type === "file") - (b.type === "file") || b.near.size - a.near.size;
    const near = (isWhole ? [...(centre?.near ?? [])].sort(notesFirst) : nodes).filter(allowed);
    const shown = centre ? graphLayout.around(centre, near, width, height) : graphLayout.part(nodes, allowed, MOST_NODES);
    const rank = new Map(shown.map((node, index) => [node, index]));
    const edges = shown.flatMap((a) => [...a.near].filter((b) => rank.get(b) > rank.get(a)).map((b) => ({ a, b })));
    if (!centre) graphLayout.spread(shown, edges, width, height);
    view.draw(shown, [...edges, ...related.filter(({ b }) => rank.has(b))], centre);
    if (!controls) return;
    controls.list(centre, near);
    const [count, all, things] = centre
      ? [shown.length - 1, centre.near.size, centre.near.size === 1 ? "neighbour" : "neighbours"]
      : [shown.length, nodes.length, "notes and files"];
    controls.status.value = count < all ? `Showing ${count} of ${all} ${things}` : `${all} ${things}`;
  }

  function followAddress() {
    const key = new URLSearchParams(location.search).get("centre");
    centre = nodes.find((node) => node.key === key) ?? null;
    controls.input.value = centre?.title ?? "";
    draw();
    if (key && !centre) controls.status.value = `“${key}” was not found.`;
  }

  function typeBox(type) {
    const box = element("input", { type: "checkbox", checked: "", value: type });
    box.style.accentColor = colour(type);
    box.addEventListener("change", () => {
      hidden[box.checked ? "delete" : "add"](type);
      draw();
    });
    return element("label", {}, box, type);
  }

  function button(sign, name, act) {
    const made = element("button", { type: "button", "aria-label": name, title: name }, sign);
    made.addEventListener("click", act);
    return made;
  }

  function legend() {
    const key = (style, words) => element("span", { class: `kb-graph__key ${style}` }, words);
    const more = data.leftOut ? `${data.leftOut} more ${data.leftOut > 1 ? "links are" : "link is"} left out. ` : "";
    return element("p", { class: "kb-filters" },
      nodes[0].near.size ? key("", "Linked") : "",
      related.length ? key("kb-related", "Related, but not linked") : "",
      element("span", {}, more, element("a", { href: data.whole }, "Open in the graph")));
  }

  const buttons = element("span", { class: "kb-graph__zoom" },
    button("+", "Zoom in", () => view.zoom(1.4)),
    button("−", "Zoom out", () => view.zoom(1 / 1.4)),
    button("Fit", "Fit to the frame", draw));
  const types = element("div", { class: "kb-filters" }, ...Object.keys(data.ranks).sort().map(typeBox), buttons);
  frame.classList.toggle("kb-graph--whole", isWhole);
  if (controls) {
    frame.append(controls.finder, view.svg, types, controls.neighbours);
    addEventListener("popstate", () => frame.isConnected && followAddress());
    followAddress();
  } else {
    frame.append(types, view.svg, legend());
    draw();
  }
  let width = view.svg.clientWidth;
  new ResizeObserver(() => {
    if (view.svg.clientWidth && view.svg.clientWidth !== width) draw();
    width = view.svg.clientWidth;
  }).observe(frame);
});
