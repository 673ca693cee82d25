// Filters a listing: each field of the form is compared with the items' data attribute of the
// same name, or by its rule in FITS. The choice is kept in the URL, so it can be shared.
kb.onPage(() => {
  const form = document.querySelector("form[data-filters]");
  const listing = document.querySelector(".kb-listing");
  const fields = [...(form?.querySelectorAll("[name]") ?? [])];
  if (!fields.length) return;
  const MOST_SHOWN = 500;
  const hasAll = (text, words) => words.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const hasUnder = (names, wanted) => names.split("|").some((name) => `${name}/`.startsWith(`${wanted}/`));
  const FITS = {
    tag: (item, wanted) => hasUnder(item.dataset.tag, wanted),
    folder: (item, typed) => hasUnder(item.dataset.folder, pathIn(typed).replace(/\/$/, "")),
    words: (item, words) => hasAll(item.textContent.replace(/\s+/g, " "), words),
    path(item, typed) {
      const own = item.dataset.path, asked = pathIn(typed);
      const isCovered = "pattern" in item.dataset && expressionOf(own).test(asked);
      return isCovered || hasAll(own, asked) || (/^([a-z]:|~)?\//i.test(asked) && asked.endsWith(`/${own}`));
    },
  };
  const pager = document.querySelector(".kb-pages");
  const output = form.querySelector("output");
  const total = output.value;
  const own = [...listing.children];
  const otherPages = new Map();
  let latest;

  // A path as people paste it: in quotes, with `./` or backslashes, or with its line and column.
  function pathIn(typed) {
    const path = typed.trim().replace(/^["'`]|["'`]$/g, "").replaceAll("\\", "/").replace(/^file:\/\//, "");
    return path.replace(/^(\.\.?\/)+/, "").replace(/(:\d[\d:-]*|#L\d[\dL-]*)$/, "");
  }

  // What a trigger's pattern covers, whatever stands in front of the path.
  function expressionOf(pattern) {
    const WILD = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
    const source = pattern.replace(/\*\*\/|\*\*|[^\w/]/g, (mark) => WILD[mark] ?? `\\${mark}`);
    return new RegExp(`(^|/)${source}($|/)`);
  }

  async function fetchSections(url) {
    const sections = [...(await kb.page(url)).querySelectorAll(".kb-listing > section")];
    if (!sections.length) throw new Error(`${url} holds no list`);
    for (const name of ["href", "src"]) {
      for (const node of sections.flatMap((section) => [...section.querySelectorAll(`[${name}]`)])) {
        node.setAttribute(name, new URL(node.getAttribute(name), url));
      }
    }
    return sections;
  }

  // The sections of one page of the list, or null if it cannot be had. That is tried again later.
  async function sectionsOf(link) {
    if (link.hasAttribute("aria-current")) return own;
    if (!otherPages.has(link)) otherPages.set(link, fetchSections(link.href));
    return otherPages.get(link).catch(() => otherPages.delete(link) && null);
  }

  // Sections that hold only these items. Those of a tree are listed flat.
  function sectionsFor(items) {
    const sections = new Map();
    for (const item of items) {
      const heading = item.closest("section").querySelector(".kb-group");
      if (!sections.has(heading?.id)) {
        const parts = [heading?.cloneNode(true), item.closest("section > *").cloneNode()].filter(Boolean);
        sections.set(heading?.id, kb.element("section", {}, ...parts));
      }
      sections.get(heading?.id).lastChild.append(item.cloneNode(true));
    }
    return [...sections.values()];
  }

  async function apply() {
    const chosen = (latest = fields.filter((field) => field.value.trim()));
    const pages = chosen.length && pager ? await Promise.all([...pager.children].map(sectionsOf)) : [own];
    if (chosen !== latest) return;
    const fits = (item) =>
      chosen.every(({ name, value }) => FITS[name]?.(item, value.trim()) ?? item.dataset[name] === value);
    const found = pages.filter(Boolean).flat().flatMap((section) => [...section.querySelectorAll("[data-item]")]).filter(fits);
    listing.replaceChildren(...(chosen.length ? sectionsFor(found.slice(0, MOST_SHOWN)) : own));
    if (pager) pager.hidden = chosen.length > 0;
    const failed = pages.filter((page) => !page).length;
    const cut = found.length > MOST_SHOWN ? `, the first ${MOST_SHOWN} shown` : "";
    const lack = failed ? `. ${failed} of ${pages.length} pages failed to load, so there may be more. Try again.` : "";
    output.value = chosen.length ? `${found.length} of ${total}${cut}${lack}` : total;
    output.classList.toggle("kb-failed", failed > 0);
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    history.replaceState(history.state, "", kb.urlWith(Object.fromEntries(new FormData(form))));
    apply();
  });
  const asked = new URLSearchParams(location.search);
  for (const field of fields) {
    const value = asked.get(field.name) ?? "";
    // A shared address may name a tag that no lesson has any more.
    if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value));
    field.value = value;
  }
  if (fields.some((field) => field.value)) apply();
});
