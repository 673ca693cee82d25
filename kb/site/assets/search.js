// The search box in the theme's header. What it searches with is in search/, loaded on first use.
kb.onPage(() => {
  const { element } = kb;
  const known = document.querySelector(".kb-search");
  if (known) return void known.dispatchEvent(new Event("kb-restore"));

  const PAGE_SIZE = 8;
  const LONGEST_IN_AN_ADDRESS = 800; // servers refuse a long one, and escapes can take nine times the room
  const PAUSE = 80; // milliseconds without a keystroke before a search starts
  const input = element("input", {
    type: "search", placeholder: "Search  /", "aria-label": "Search the notes", autocomplete: "off",
  });
  const choices = { type: element("select", { name: "type" }), tag: element("select", { name: "tag" }) };
  const status = element("output", { "aria-live": "polite" });
  const list = element("ol");
  const more = element("button", { type: "button", class: "kb-search__more", hidden: "" }, "More results");
  const filters = element("div", { class: "kb-filters" },
    element("label", {}, "Type ", choices.type), element("label", {}, "Tag ", choices.tag), status);
  // The panel can take the focus, so that a click in it does not count as leaving.
  const panel = element("div", { class: "kb-search__panel", tabindex: "-1", hidden: "" }, filters, list, more);
  const box = element("div", { class: "kb-search", role: "search" }, input, panel);
  const header = document.querySelector(".md-header__inner");
  if (header) header.insertBefore(box, header.querySelector(".md-header__source"));
  else (document.querySelector("[role=main], main") ?? document.body).prepend(box);

  let engine, withFilter, found, pause, turn = 0;

  async function start() {
    const load = (name) => import(new URL(`assets/kb/search/${name}.js`, kb.base));
    const [index, ...modules] = await Promise.all([
      load("parts").then(({ open }) => open()), ...["query", "ranking", "snippets"].map(load),
    ]);
    for (const [field, select] of Object.entries(choices)) {
      select.replaceChildren(new Option("All", ""), ...index.choices[field].map((value) => new Option(value, value)));
    }
    const loaded = Object.assign({ index }, ...modules);
    ({ withFilter } = loaded);
    return loaded;
  }

  async function result(number, rarities) {
    const { index, best } = await engine;
    const { url, title, type, sections } = await index.page(number);
    const { anchor, heading, pieces } = best(sections, rarities);
    const href = new URL(url + (anchor && `#${encodeURIComponent(anchor)}`), kb.base);
    const marked = pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
    return element("li", {}, element("a", { href },
      element("strong", {}, title), heading && ` › ${heading}`, " ", element("span", { class: "kb-type" }, type),
      element("span", { class: "kb-summary" }, ...marked)));
  }

  const results = ({ pages, rarities }, from) =>
    Promise.all(pages.slice(from, from + PAGE_SIZE).map((number) => result(number, rarities)));

  // Runs `load`, and then what it returns, unless something newer was asked meanwhile.
  async function inTurn(load) {
    const mine = ++turn;
    box.ariaBusy = "true";
    const show = await load().catch(() => fail);
    if (mine !== turn) return false;
    show();
    more.hidden = list.children.length >= found.pages.length;
    box.ariaBusy = "false";
    return true;
  }

  function fill(items) {
    if (list.contains(document.activeElement)) panel.focus(); // or the focus would leave the box
    list.replaceChildren(...items);
  }

  function fail() {
    engine = undefined; // the site may have been published again, with a new index
    found = { pages: [] };
    fill([]);
    status.value = location.protocol === "file:"
      ? "Search needs the site to be served over HTTP."
      : "The search index could not be loaded. Try again, or reload the page.";
  }

  function run() {
    clearTimeout(pause);
    panel.hidden = false;
    const typed = input.value;
    remember(typed);
    return inTurn(async () => {
      const { index, search } = await (engine ??= start());
      const answer = await search(index, typed);
      const items = await results(answer, 0);
      return () => {
        found = answer;
        fill(items);
        const count = `${found.pages.length} ${found.pages.length === 1 ? "result" : "results"}`;
        status.value = found.unfinished ? `${count} for “${found.unfinished}…”` : typed.trim() && count;
        if (found.asText.length) status.value += `, with ${found.asText[0]} as text`;
        const chosen = Object.fromEntries(found.filters);
        for (const [field, select] of Object.entries(choices)) select.value = chosen[field] ?? "";
      };
    });
  }

  // The query is in the address, so that Back and a shared link bring it up again.
  function remember(typed) {
    const address = kb.urlWith({ q: typed.trim() && typed.slice(0, LONGEST_IN_AN_ADDRESS) });
    if (address.href !== location.href) history.replaceState(history.state, "", address);
  }

  function restore() {
    input.value = new URL(location).searchParams.get("q") ?? "";
    panel.hidden = true;
    if (input.value) {
      run();
      input.focus();
    }
  }

  function close() {
    clearTimeout(pause);
    panel.hidden = true;
  }

  input.addEventListener("focus", () => panel.hidden && run());
  input.addEventListener("input", () => {
    clearTimeout(pause);
    turn++;
    box.ariaBusy = "true";
    pause = setTimeout(run, PAUSE);
  });
  // A choice is written into the query, which stays the only state.
  filters.addEventListener("change", ({ target: { name, value } }) => {
    input.value = withFilter(input.value, found.meant ?? [], name, value);
    run();
  });
  more.addEventListener("click", () => inTurn(async () => {
    const items = await results(found, list.children.length);
    return () => {
      list.append(...items);
      items[0].firstChild.focus();
    };
  }));
  list.addEventListener("click", (event) => event.ctrlKey || event.metaKey || close());
  box.addEventListener("focusout", ({ relatedTarget }) => {
    if (document.hasFocus() && !box.contains(relatedTarget)) close();
  });
  box.addEventListener("keydown", async (event) => {
    const { key, target } = event;
    if (event.isComposing) return;
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && !target.matches("select")) {
      event.preventDefault();
      stops[stops.indexOf(target) + step]?.focus();
    } else if (key === "Enter" && target === input) {
      if (await run()) list.querySelector("a")?.click();
    } else if (key === "Escape") {
      event.preventDefault(); // the browser would empty the box
      target.blur();
      close();
      remember("");
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.closest("input, textarea, select, [contenteditable]")) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
  box.addEventListener("kb-restore", restore);
  addEventListener("pageshow", ({ persisted }) => persisted && restore());
  restore();
});
