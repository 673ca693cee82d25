// The graph page's controls for "what is around this note?": a field that finds the note, and a
// list of its neighbours. Both call `choose(node)`, with null for the whole graph.
kb.graphFinder = (nodes, choose) => {
  const { element } = kb;
  const MOST_MATCHES = 8;
  const input = element("input", { type: "search", placeholder: "Part of a title or an alias", autocomplete: "off" });
  const status = element("output", { "aria-live": "polite" });
  const matches = element("ul", { class: "kb-graph__matches", "aria-label": "Matches" });
  const neighbours = element("div", { class: "kb-graph__neighbours" });
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  function button(node, words, attributes, then) {
    const made = element("button", { type: "button", ...attributes }, words);
    made.addEventListener("click", () => {
      matches.replaceChildren();
      input.value = node.title;
      choose(node, { remember: true });
      then();
    });
    return made;
  }

  input.addEventListener("input", () => {
    const typed = plain(input.value).trim(), words = typed.split(/\s+/);
    const holds = (text) => words.every((word) => text.includes(word));
    const names = (node) => (node.names ??= [node.title, ...node.aliases].map(plain));
    const distance = (node) => Math.min(...names(node).map((name) => (name.includes(typed) ? 0 : 1000) + name.length));
    const found = typed ? nodes.filter((node) => holds(`${names(node).join(" ")} ${plain(node.key)}`)) : [];
    found.sort((a, b) => distance(a) - distance(b));
    matches.replaceChildren(...found.slice(0, MOST_MATCHES).map((node) => {
      const alias = !holds(plain(node.title)) && node.aliases.find((name) => holds(plain(name)));
      return element("li", {}, button(node, alias ? `${node.title} (${alias})` : node.title, {}, () => input.focus()));
    }));
    if (found.length > MOST_MATCHES) matches.append(element("li", {}, `and ${found.length - MOST_MATCHES} more`));
    if (typed && !found.length) status.value = `“${input.value.trim()}” was not found.`;
    else choose(found[0] ?? null);
  });

  const finder = element("div", { class: "kb-graph__finder kb-filters" }, element("label", {}, "Centre on ", input), status, matches);
  finder.addEventListener("keydown", (event) => {
    const stops = [input, ...matches.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else return;
    event.preventDefault();
  });

  function list(centre, near) {
    if (!centre) return neighbours.replaceChildren();
    const heading = element("h2", { tabindex: -1 }, "Around ", element("a", { href: centre.url }, centre.title));
    const how = (node) => [centre.out.has(node) && "linked from here", node.out.has(centre) && "links here"];
    neighbours.replaceChildren(heading, element("ul", { class: "kb-notes" }, ...near.map((node) =>
      element("li", {},
        element("a", { href: node.url, class: node.type === "file" ? "" : "kb-link" }, node.title), " ",
        element("span", { class: "kb-facts" }, [node.type, ...how(node)].filter(Boolean).join(", ")),
        button(node, "Centre", { "aria-label": `Centre the graph on ${node.title}` }, () => {
          neighbours.firstChild.focus({ preventScroll: true });
          finder.scrollIntoView({ block: "nearest" });
        })))));
  }

  return { finder, input, status, neighbours, list };
};
