// Pagefind in the theme's header, with section results and filters for type and tag.
kb.onPage(() => {
  if (document.querySelector(".kb-search")) return;
  const { element } = kb;
  const PAGE_SIZE = 8;
  const ENTRY_WEIGHT = 0.5;
  const input = element("input", {
    type: "search", placeholder: "Search  /", "aria-label": "Search the notes", autocomplete: "off",
  });
  const choice = (name) =>
    element("select", { name }, element("option", { value: "" }, "All"));
  const choices = { type: choice("type"), tag: choice("tag") };
  const status = element("output", { "aria-live": "polite" });
  const list = element("ol");
  const more = element("button", { type: "button", class: "kb-search__more", hidden: "" }, "More results");
  const filters = element("div", { class: "kb-filters" },
    element("label", {}, "Type ", choices.type), element("label", {}, "Tag ", choices.tag), status);
  const panel = element("div", { class: "kb-search__panel", hidden: "" }, filters, list, more);
  const search = element("div", { class: "kb-search", role: "search" }, input, panel);
  const header = document.querySelector(".md-header__inner");
  if (header) header.insertBefore(search, header.querySelector(".md-header__source"));
  else (document.querySelector("[role=main], main") ?? document.body).prepend(search);

  let engine, waiting = [], turn = 0;

  async function start() {
    const bundle = new URL("pagefind/", kb.base);
    const options = { baseUrl: kb.base.pathname, excerptLength: 22 };
    const [pagefind, parts] = await Promise.all([
      import(`${bundle}pagefind.js`), fetch(`${bundle}parts.json`).then((answer) => answer.json()),
    ]);
    await pagefind.options(options);
    await pagefind.init();
    const others = Array.from({ length: parts - 1 }, (_, index) => `${bundle}${index + 1}/`);
    await Promise.all(others.map((part) => pagefind.mergeIndex(part, options)));
    pagefind.filters().then((known) => {
      for (const [name, select] of Object.entries(choices)) {
        const values = Object.keys(known[name] ?? {}).sort();
        select.append(...values.map((value) => element("option", { value }, value)));
      }
    });
    return pagefind;
  }

  // An excerpt is HTML. Only its text is used, and which words Pagefind marked.
  function excerpt(html) {
    const parts = html.split(/<\/?mark>/).map((part, index) => {
      const text = part.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
      return index % 2 ? element("mark", {}, text) : text;
    });
    return element("span", { class: "kb-summary" }, ...parts);
  }

  function result(found) {
    const sections = found.sub_results
      .filter((section) => section.anchor && section.anchor.element !== "h1")
      .sort((a, b) => b.locations.length - a.locations.length)
      .slice(0, 2);
    const head = element("a", { href: found.url },
      element("strong", {}, found.meta.title), element("span", { class: "kb-type" }, found.meta.type));
    if (!sections.length) head.append(excerpt(found.excerpt));
    return element("li", {}, head, ...sections.map((section) =>
      element("a", { href: section.url }, section.title, excerpt(section.excerpt))));
  }

  async function showMore(replace) {
    const mine = turn;
    const load = async (hit) => ({ ...(await hit.data()), score: hit.score });
    const found = await Promise.all(waiting.splice(0, PAGE_SIZE).map(load));
    if (mine !== turn) return;
    // A card is the distilled answer, so it goes before an entry unless that matches twice as well.
    const worth = ({ score, meta }) => score * (meta.type === "journal" ? ENTRY_WEIGHT : 1);
    found.sort((a, b) => worth(b) - worth(a));
    list[replace ? "replaceChildren" : "append"](...found.map(result));
    more.hidden = !waiting.length;
  }

  async function run() {
    const mine = ++turn;
    const chosen = Object.entries(choices).filter(([, select]) => select.value);
    const filters = Object.fromEntries(chosen.map(([name, select]) => [name, select.value]));
    const words = input.value.trim();
    try {
      const pagefind = await (engine ??= start());
      const isAsked = words || chosen.length;
      const { results } = isAsked ? await pagefind.search(words || null, { filters }) : { results: [] };
      if (mine !== turn) return;
      waiting = results;
      status.value = isAsked ? `${results.length} ${results.length === 1 ? "note" : "notes"}` : "";
      await showMore(true);
    } catch {
      engine = undefined;
      status.value = "Search needs the site to be served over HTTP.";
    }
  }

  const open = () => {
    panel.hidden = false;
    run();
  };
  let pause;
  input.addEventListener("focus", () => panel.hidden && open());
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(open, 80);
  });
  filters.addEventListener("change", run);
  more.addEventListener("click", () => showMore(false));
  addEventListener("click", ({ target }) => {
    if (!search.contains(target) || target.closest("a")) panel.hidden = true;
  });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "/" && !target.closest("input, textarea, select, [contenteditable]")) {
      event.preventDefault();
      input.focus();
      input.select();
    }
    if (!search.contains(target) || target.matches("select")) return;
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(target) + step]?.focus();
    } else if (key === "Enter" && target === input) {
      stops[1]?.click();
    } else if (key === "Escape") {
      panel.hidden = true;
      target.blur();
    }
  });
});
