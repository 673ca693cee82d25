// On a narrow screen Material's menu is opened by a label, which the keyboard cannot reach.
// A button takes its place, and pages.css takes the closed menu's links out of the Tab order.
kb.onPage(() => {
  const label = document.querySelector("label.md-header__button[for=__drawer]");
  const drawer = document.getElementById("__drawer");
  if (!label || !drawer) return;
  const attributes = { type: "button", class: label.className, for: "__drawer", "aria-label": "Menu" };
  const button = kb.element("button", { ...attributes, "aria-expanded": drawer.checked }, ...label.children);
  label.replaceWith(button);
  button.addEventListener("click", () => {
    drawer.click();
    const links = [...document.querySelectorAll(".md-sidebar--primary a.md-nav__link")];
    if (drawer.checked) links.find((link) => link.checkVisibility({ visibilityProperty: true }))?.focus({ preventScroll: true });
  });
  drawer.addEventListener("change", () => button.setAttribute("aria-expanded", drawer.checked));
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !drawer.checked) return;
    drawer.click();
    button.focus();
  });
});
