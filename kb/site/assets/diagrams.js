// Draws a note's Mermaid diagrams, and draws them again when the colour scheme changes.
// A diagram that cannot be drawn stays as code.
(() => {
  const SMALLEST_SCALE = 0.9; // a diagram that would have to shrink further scrolls
  let loading;
  let drawn = 0;
  let queue = Promise.resolve(); // Mermaid has one theme at a time

  function load(src) {
    return new Promise((onload, onerror) => {
      document.head.append(Object.assign(kb.element("script", { src }), { onload, onerror }));
    });
  }

  function leaveAsCode(block, why) {
    if (block.querySelector(".kb-notice")) return;
    block.append(kb.element("p", { class: "kb-notice" }, `This diagram is not drawn: ${why}.`));
  }

  async function draw(block) {
    try {
      const { svg } = await mermaid.render(`kb-diagram-${++drawn}`, block.querySelector("code").textContent);
      const picture = block.querySelector(".kb-diagram") ?? kb.element("div", { class: "kb-diagram", tabindex: 0 });
      picture.innerHTML = svg; // at the strict level, Mermaid has sanitised it
      const drawing = picture.querySelector("svg");
      if (!picture.querySelector("svg > title")) drawing.ariaLabel = "Diagram";
      drawing.style.minWidth = `${SMALLEST_SCALE * drawing.viewBox.baseVal.width}px`;
      block.append(picture);
    } catch (error) {
      leaveAsCode(block, `Mermaid says “${error.message.split("\n")[0]}”`);
    }
  }

  async function drawAll() {
    const note = document.querySelector(".kb-note[data-mermaid]");
    if (!note) return;
    const blocks = note.querySelectorAll(".highlight.language-mermaid:has(code)");
    try {
      await (loading ??= load(note.dataset.mermaid));
      mermaid.initialize({
        startOnLoad: false,
        securityLevel: "strict",
        suppressErrorRendering: true,
        theme: document.body.dataset.mdColorScheme === "slate" ? "dark" : "default",
      });
    } catch {
      return blocks.forEach((block) => leaveAsCode(block, "Mermaid’s script did not load"));
    }
    for (const block of blocks) await draw(block);
  }

  const redraw = () => (queue = queue.then(drawAll));
  kb.onPage(redraw);
  new MutationObserver(redraw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
})();
