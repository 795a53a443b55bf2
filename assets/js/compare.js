// Hover and the lasso across Compare's panels. They work on the cards, so markers and density images are alike.
{
  const SMALLEST_LASSO_PIXELS = 12;
  const STEP_PIXELS = 4;
  const cards = () => [...document.querySelectorAll("#compare-panels .panel")];
  const graph = () => document.getElementById("compare").firstElementChild;
  let newest = null; // the latest pointer event over a panel
  let asking = false;
  let lasso = null;

  function panelAt({ target }) {
    const card = target.closest?.("#compare-panels [data-link] .area")?.closest(".panel");
    return card && graph()?._fullLayout ? cards().indexOf(card) : -1;
  }

  const axesOf = (panel) => ["xaxis", "yaxis"].map((name) => graph()._fullLayout[name + (panel ? panel + 1 : "")]);

  function toData(panel, screen) {
    const { left, top } = graph().getBoundingClientRect();
    return axesOf(panel).map((axis, at) => axis.p2d(screen[at] - [left, top][at] - axis._offset));
  }

  // The rings and the lasso's outline lie over the figure, in its own pixels.
  function overlay(name, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  function showOver(shapes) {
    const pane = document.getElementById("compare");
    pane?.querySelector(".linked")?.remove();
    if (shapes.length && graph()) pane.appendChild(overlay("svg", { class: "linked" })).append(...shapes);
  }

  function leave() {
    if (!newest) return;
    newest = null;
    showOver([]);
    eigenlens.pointer.leave();
  }

  // One question at a time, always about the newest place.
  async function hover() {
    const event = newest;
    const panel = event ? panelAt(event) : -1;
    if (asking || panel < 0) return;
    const links = cards().map((card) => card.dataset.link);
    const at = toData(panel, [event.clientX, event.clientY]);
    const pixel = toData(panel, [event.clientX + 1, event.clientY - 1]).map((value, axis) => value - at[axis]);
    asking = true;
    const found = await eigenlens.post("api/panels/point", { links, panel, at, pixel });
    asking = false;
    if (!newest) return;
    const rings = (found?.places ?? []).flatMap((place, index) => {
      if (!place) return [];
      const [cx, cy] = axesOf(index).map((axis, along) => axis._offset + axis.d2p(place[along]));
      return ["halo", "ring"].map((kind) => overlay("circle", { class: kind, cx, cy, r: 7 }));
    });
    showOver(rings);
    if (rings.length) eigenlens.pointer.point({ row: found.row, link: links[panel] }, event);
    else eigenlens.pointer.leave();
    if (newest !== event) hover();
  }

  function follow(event) {
    if (panelAt(event) < 0) return leave();
    newest = event;
    hover();
  }

  function extend({ clientX, clientY }) {
    const [x, y] = lasso.corners.at(-1);
    if (Math.hypot(clientX - x, clientY - y) < STEP_PIXELS) return;
    leave();
    lasso.corners.push([clientX, clientY]);
    const { left, top } = graph().getBoundingClientRect();
    showOver([overlay("polygon", { points: lasso.corners.map(([x, y]) => `${x - left},${y - top}`).join(" ") })]);
  }

  function finish(event) {
    if (!lasso) return;
    const { panel, corners } = lasso;
    lasso = null;
    if (corners.length > 1) showOver([]);
    const [[x0, y0]] = corners;
    const wide = corners.some(([x, y]) => Math.hypot(x - x0, y - y0) >= SMALLEST_LASSO_PIXELS);
    if (event.type === "pointercancel" || corners.length < 3 || !wide) return;
    const outline = corners.map((corner) => toData(panel, corner));
    eigenlens.command("lasso-panel", { link: cards()[panel].dataset.link, outline, add: event.shiftKey });
  }

  document.addEventListener("pointerdown", (event) => {
    follow(event);
    const panel = panelAt(event);
    if (panel >= 0 && event.button === 0) lasso = { panel, corners: [[event.clientX, event.clientY]] };
  });
  document.addEventListener("pointermove", (event) => (lasso ? extend(event) : follow(event)));
  document.addEventListener("pointerup", finish);
  document.addEventListener("pointercancel", finish);
  addEventListener("choice", leave);
  addEventListener("resize", leave);
}
