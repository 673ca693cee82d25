// What kb's scripts share. Text from notes only ever enters a page as text nodes.
window.kb = {
  base: new URL("../../", document.currentScript.src),

  // Runs now, and again after each of Material's instant navigations.
  onPage(setUp) {
    const start = () => (window.document$ ? document$.subscribe(setUp) : setUp());
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
    else start();
  },

  element(tag, attributes = {}, ...children) {
    const isDrawn = tag.startsWith("svg:");
    const node = isDrawn
      ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  },

  // This page's address with these parameters set, or taken out where they are empty.
  urlWith(parameters) {
    const url = new URL(location);
    for (const [name, value] of Object.entries(parameters)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    return url;
  },

  // Another page of the site, parsed but inert.
  async page(url) {
    const response = await fetch(url);
    return new DOMParser().parseFromString(response.ok ? await response.text() : "", "text/html");
  },
};
