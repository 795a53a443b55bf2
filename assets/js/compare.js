// Hover and the lasso across Compare's panels. The browser reports pixels, and the server finds the rows there.
{
  const CORNER_PIXELS = 4;
  const sheet = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const graph = () => document.querySelector("#compare .js-plotly-plot");
  let newest = null; // the latest pointer event over a panel
  let asking = false;
  let lasso = null;
  sheet.classList.add("lasso-sheet", "linked");

  const cardAt = ({ target }) => graph() && target.closest?.("#compare-panels [data-link] .area")?.parentElement;

  function panelOf(card) {
    const place = [...card.parentElement.children].indexOf(card);
    const [xaxis, yaxis] = ["xaxis", "yaxis"].map((name) => graph()._fullLayout[name + (place ? place + 1 : "")]);
    if (!xaxis?._m) return null; // The card is there before its subplot.
    const subplot = { _fullLayout: { xaxis, yaxis }, getBoundingClientRect: () => graph().getBoundingClientRect() };
    return { link: card.dataset.link, screen: eigenlens.plots.screen(subplot) };
  }

  function shape(name, attributes) {
    const element = document.createElementNS(sheet.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  function show(...shapes) {
    sheet.replaceChildren(...shapes);
    if (shapes.length) document.body.append(sheet);
    else sheet.remove();
  }

  function leave() {
    if (!newest) return;
    newest = null;
    show();
    eigenlens.pointer.leave();
  }

  // One question at a time, always about the newest place.
  async function hover() {
    const event = newest;
    const card = cardAt(event);
    if (asking || !card) return;
    const cards = [...card.parentElement.querySelectorAll("[data-link]")];
    const where = { under: cards.indexOf(card), at: [event.clientX, event.clientY], finger: event.pointerType === "touch" };
    const panels = cards.map(panelOf);
    if (panels.includes(null)) return;
    asking = true;
    const found = await eigenlens.post("api/panels/point", { panels, ...where });
    asking = false;
    if (!newest) return;
    const pixels = found?.pixels ?? [];
    show(...pixels.flatMap(([cx, cy]) => ["halo", "ring"].map((kind) => shape("circle", { class: kind, cx, cy, r: 7 }))));
    if (pixels.length) eigenlens.pointer.point({ row: found.row, link: card.dataset.link }, event);
    else eigenlens.pointer.leave();
    if (newest !== event) hover();
  }

  function follow(event) {
    if (!cardAt(event)) return leave();
    newest = event;
    hover();
  }

  function extend({ clientX, clientY }) {
    const [x, y] = lasso.outline.at(-1);
    if (Math.hypot(clientX - x, clientY - y) < CORNER_PIXELS) return;
    leave();
    lasso.outline.push([clientX, clientY]);
    show(shape("polygon", { points: lasso.outline.join(" ") }));
  }

  function drop() {
    if (lasso?.outline.length > 1) show();
    lasso = null;
  }

  document.addEventListener("pointerdown", (event) => {
    follow(event);
    const card = cardAt(event);
    const panel = card && event.button === 0 && panelOf(card);
    if (panel) lasso = { ...panel, outline: [[event.clientX, event.clientY]] };
  });
  document.addEventListener("pointermove", (event) => (lasso ? extend(event) : follow(event)));
  document.addEventListener("pointerup", ({ ctrlKey, metaKey }) => {
    if (lasso?.outline.length > 2) eigenlens.command("select_in_panel", { ...lasso, add: ctrlKey || metaKey });
    drop();
  });
  document.addEventListener("pointercancel", drop);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && drop());
  for (const type of ["choice", "resize", "scroll"]) addEventListener(type, leave, true);

  // The Shepard diagram opens at the foot of the findings, which may be out of sight.
  addEventListener("plotcreated", ({ detail: { id } }) => {
    if (id === "shepard") document.activeElement.closest(".quality")?.scrollIntoView({ block: "nearest" });
  });
}
