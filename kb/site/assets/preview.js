// Shows the start of a note, or of the section linked to, when its link is hovered or focused.
(() => {
  const LENGTH = 380;
  const DELAY = 250;
  const pages = new Map();
  const box = kb.element("div", { class: "kb-preview", id: "kb-preview", role: "tooltip" });
  let current, timer;

  function opening(page, hash) {
    const body = page.querySelector(".kb-body");
    const named = hash && page.getElementById(decodeURIComponent(hash.slice(1)));
    let node = body.firstElementChild;
    if (named && body.contains(named)) node = named.matches("span") ? named.parentElement : named;
    const parts = [];
    for (; node && parts.join(" ").length < LENGTH; node = node.nextElementSibling) {
      const text = node.textContent.trim();
      parts.push(/^H\d$/.test(node.tagName) && !text.endsWith(":") ? `${text}:` : text);
    }
    const text = parts.join(" ").replace(/\s+/g, " ");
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
