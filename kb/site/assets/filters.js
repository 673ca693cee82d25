// Filters the lessons page by kind and tag. The choice is kept in the URL, so it can be shared.
kb.onPage(() => {
  const form = document.getElementById("kb-lesson-filters");
  const list = document.querySelector(".kb-lessons");
  if (!form || !list) return;
  const MOST_SHOWN = 500;
  const pager = document.querySelector(".kb-pages");
  const own = [...list.children];
  const total = form.querySelector("output").value;
  let everything;

  async function lessonsOf(link) {
    if (link.hasAttribute("aria-current")) return own;
    const page = await kb.page(link.href);
    for (const name of ["href", "src"]) {
      for (const node of page.querySelectorAll(`.kb-lessons [${name}]`)) {
        node.setAttribute(name, new URL(node.getAttribute(name), link.href));
      }
    }
    return [...page.querySelectorAll(".kb-lessons > .kb-lesson")];
  }

  async function apply() {
    // A filter covers every page of the list, so the others are fetched when one is first set.
    if (form.kind.value || form.tag.value) {
      everything ??= pager ? Promise.all([...pager.children].map(lessonsOf)) : [own];
    }
    const all = everything ? (await everything).flat() : own;
    const kind = form.kind.value;
    const tag = form.tag.value;
    const fits = ({ dataset }) =>
      (!kind || dataset.kind === kind) &&
      (!tag || dataset.tags.split(" ").some((name) => `${name}/`.startsWith(`${tag}/`)));
    const isFiltered = Boolean(kind || tag);
    const found = isFiltered ? all.filter(fits) : own;
    list.replaceChildren(...found.slice(0, MOST_SHOWN));
    if (pager) pager.hidden = isFiltered;
    const cut = found.length > MOST_SHOWN ? `, the best ${MOST_SHOWN} shown` : "";
    form.querySelector("output").value = isFiltered ? `${found.length} of ${total}${cut}` : total;
  }

  form.addEventListener("change", () => {
    const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(history.state, "", `${location.pathname}${chosen.size ? "?" : ""}${chosen}`);
    apply();
  });
  const asked = new URLSearchParams(location.search);
  for (const name of ["kind", "tag"]) form[name].value = asked.get(name) ?? "";
  if (asked.size) apply();
});
