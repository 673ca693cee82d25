// The drawing of a graph: dots, lines and labels, which can be dragged, zoomed and pinched.
kb.GraphView = class {
  svg = kb.element("svg:svg", { role: "group", "aria-label": "Graph of notes" });
  #nodes = [];
  #lines = [];
  #view;
  #pointers = new Map();
  #drag;

  // Without `wheelZooms` the wheel scrolls the page, unless Ctrl is held or a touchpad is pinched.
  constructor(wheelZooms) {
    const { svg } = this;
    svg.addEventListener("wheel", (event) => {
      if (!wheelZooms && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.#point(event));
    }, { passive: false });
    svg.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.#pointers.clear();
      this.#pointers.set(event.pointerId, this.#point(event));
      this.#drag = { node: this.#nodes.find((node) => node.drawn.contains(event.target)), isMoving: false };
    });
    svg.addEventListener("pointermove", (event) => this.#move(event));
    for (const name of ["pointerup", "pointercancel"]) {
      svg.addEventListener(name, ({ pointerId }) => this.#pointers.delete(pointerId));
    }
    svg.addEventListener("dragstart", (event) => event.preventDefault());
  }

  // The nodes have their places. An edge is `{ a, b, isRelated }`. Around a centre, all are named.
  draw(nodes, edges, centre) {
    this.#nodes = nodes;
    this.#view = { scale: 1, x: 0, y: 0 };
    this.#lines = edges.map((edge) => {
      const drawn = kb.element("svg:line");
      drawn.classList.toggle("kb-related", Boolean(edge.isRelated));
      drawn.classList.toggle("kb-spoke", edge.a === centre || edge.b === centre);
      return { ...edge, drawn };
    });
    this.svg.classList.toggle("kb-centred", Boolean(centre));
    this.svg.replaceChildren(...this.#lines.map((line) => line.drawn), ...nodes.map((node) => this.#dot(node, centre)));
    for (const node of nodes) this.#fitLabel(node);
    this.#place();
  }

  zoom(factor, [x, y] = [this.svg.clientWidth / 2, this.svg.clientHeight / 2]) {
    const view = this.#view;
    const scale = Math.min(12, Math.max(0.3, view.scale * factor));
    const change = scale / view.scale;
    this.#view = { scale, x: x - (x - view.x) * change, y: y - (y - view.y) * change };
    this.#place();
  }

  #dot(node, centre) {
    node.radius = node === centre ? 11 : Math.min(centre ? 8 : 12, 4.5 + Math.sqrt(node.near.size));
    node.label = kb.element("svg:text", {}, node.title);
    node.drawn = kb.element("svg:a", { href: node.url, "data-type": node.type },
      kb.element("svg:title", {}, node.title),
      kb.element("svg:circle", { r: node.radius, fill: node.colour }), node.label);
    node.drawn.classList.toggle("kb-centre", node === centre);
    for (const [event, isOn] of [["pointerenter", true], ["pointerleave", false], ["focus", true], ["blur", false]]) {
      node.drawn.addEventListener(event, () => {
        for (const { a, b, drawn } of this.#lines) drawn.classList.toggle("kb-near", isOn && (a === node || b === node));
      });
    }
    return node.drawn;
  }

  #fitLabel(node) {
    const letters = [...node.title];
    node.width = node.label.getComputedTextLength();
    for (let count = letters.length; node.width > node.room && count > 1;) {
      count = Math.min(count - 1, Math.floor((count * node.room) / node.width));
      node.label.textContent = `${letters.slice(0, count).join("").trimEnd()}…`;
      node.width = node.label.getComputedTextLength();
    }
  }

  // Labels keep their size at any zoom. One that would cover another waits for a closer look.
  #place() {
    const view = this.#view, frame = this.svg.clientWidth, isCentred = this.svg.matches(".kb-centred");
    const at = (node) => [node.x * view.scale + view.x, node.y * view.scale + view.y];
    for (const { a, b, drawn } of this.#lines) {
      const ends = [...at(a), ...at(b)];
      ["x1", "y1", "x2", "y2"].forEach((name, index) => drawn.setAttribute(name, ends[index]));
    }
    const taken = [], dots = this.#nodes.map(at);
    for (const node of this.#nodes) {
      const [x, y] = at(node);
      const half = node.width / 2 + 3;
      const inside = x > 0 && x < frame ? Math.min(Math.max(x, half), frame - half) : x;
      const isFree = (top) => taken.every((box) => Math.abs(box.top - top) > 14 || Math.abs(box.x - inside) > box.half + half);
      const isClear = (top) => dots.every(([a, b]) => Math.abs(top - 4 - b) > 9 || Math.abs(a - inside) > half + 4);
      const free = [node.radius + 13, -node.radius - 5].filter((below) => isFree(y + below));
      const offset = free.find((below) => isClear(y + below)) ?? (isCentred ? free[0] : undefined);
      if (offset) taken.push({ x: inside, top: y + offset, half });
      node.drawn.setAttribute("transform", `translate(${x} ${y})`);
      node.drawn.classList.toggle("kb-crowded", !offset);
      node.label.setAttribute("x", inside - x);
      node.label.setAttribute("y", offset ?? node.radius + 13);
    }
  }

  #point({ clientX, clientY }) {
    const box = this.svg.getBoundingClientRect();
    return [clientX - box.left, clientY - box.top];
  }

  #move(event) {
    const from = this.#pointers.get(event.pointerId), to = this.#point(event), drag = this.#drag;
    if (!from || !event.buttons) return;
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!drag.isMoving && distance(from, to) < 4) return;
    drag.isMoving = true;
    this.svg.setPointerCapture(event.pointerId); // which also keeps the release from following the link
    this.#pointers.set(event.pointerId, to);
    const otherFinger = [...this.#pointers.values()].find((point) => point !== to);
    if (otherFinger) return this.zoom(distance(to, otherFinger) / (distance(from, otherFinger) || 1), otherFinger);
    const [moved, scale] = drag.node ? [drag.node, this.#view.scale] : [this.#view, 1];
    moved.x += (to[0] - from[0]) / scale;
    moved.y += (to[1] - from[1]) / scale;
    this.#place();
  }
};
