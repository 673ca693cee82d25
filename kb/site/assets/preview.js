// Shows the start of a note, or of the section linked to, when its link is hovered or focused.
(() => {
  const LENGTH = 380;
  const DELAY = 250;
  const pages = new Map();
  const box = kb.element("div", { class: "kb-preview", id: "kb-preview", role: "tooltip" });
  let current, timer;

  // An anchor stands just before a paragraph, list, quote or table, or at the start of an item.
  function blockAt(anchor) {
    const isBefore = anchor.parentElement.matches(".kb-body, .kb-lesson:not(li)");
    return isBefore ? anchor.nextElementSibling : anchor.closest("li, tr, p");
  }

  function opening(page, hash) {
    const body = page.querySelector(".kb-body");
    body.querySelectorAll("math").forEach((formula) => formula.replaceWith(formula.getAttribute("alttext")));
    body.querySelectorAll(".kb-lesson__line").forEach((line) => line.remove());
    const named = hash && page.getElementById(decodeURIComponent(hash.slice(1)));
    const isInside = named && body.contains(named);
    const isBlock = isInside && named.matches(".kb-anchor");
    let node = page.querySelector(".kb-note__summary") ?? body.firstElementChild;
    if (isInside) node = (isBlock && blockAt(named)) || named;
    const parts = [];
    for (; node && parts.join(" ").length < LENGTH; node = isBlock ? null : node.nextElementSibling) {
      const text = node.textContent.trim();
      parts.push(/^H\d$/.test(node.tagName) && !text.endsWith(":") ? `${text}:` : text);
    }
    const text = parts.join(" ").replace(/\s+/g, " ").trim();
    return text.length > LENGTH ? `${text.slice(0, LENGTH).replace(/ \S*$/, "")}…` : text;
  }

  async function show(link) {
    const url = link.href.split("#")[0];
    if (!pages.has(url)) pages.set(url, kb.page(url).catch(() => null));
    const page = await pages.get(url);
    if (link !== current || !page?.querySelector(".kb-body")) return;
    const facts = [...page.querySelectorAll(".kb-note__facts > :not(a)")];
    box.replaceChildren(
      kb.element("strong", {}, page.querySelector(".kb-note h1").textContent),
      kb.element("span", { class: "kb-facts" }, facts.map((fact) => fact.textContent).join(" · ")),
      kb.element("span", {}, opening(page, link.hash)),
    );
    document.body.append(box);
    link.setAttribute("aria-describedby", box.id);
    place();
  }

  function place() {
    if (!current || !box.isConnected) return;
    const at = current.getBoundingClientRect();
    const fitsBelow = at.bottom + box.offsetHeight + 12 < innerHeight;
    const room = document.documentElement.clientWidth - box.offsetWidth - 8;
    box.style.top = `${Math.max(8, fitsBelow ? at.bottom + 6 : at.top - box.offsetHeight - 6)}px`;
    box.style.left = `${Math.max(8, Math.min(at.left, room))}px`;
  }

  function hide() {
    clearTimeout(timer);
    current?.removeAttribute("aria-describedby");
    current = null;
    box.remove();
  }

  function enter({ target, type }) {
    const link = target.closest?.("a.kb-link");
    if (box.contains(target) || (link && link === current)) return clearLeaving();
    if (link?.origin === location.origin) {
      hide();
      current = link;
      timer = setTimeout(show, type === "focusin" ? 0 : DELAY, link);
    } else if (current && (type === "focusin" || current !== document.activeElement)) {
      clearTimeout(timer);
      timer = setTimeout(hide, DELAY); // long enough to move the pointer onto the preview
    }
  }

  function clearLeaving() {
    if (box.isConnected) clearTimeout(timer);
  }

  addEventListener("mouseover", enter);
  addEventListener("focusin", enter);
  addEventListener("focusout", ({ target }) => target === current && hide());
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  addEventListener("scroll", place, { passive: true });
  kb.onPage(hide);
})();
