// Hover, lasso and zoom in Compare's panels. The browser reports pixels, and the server finds the rows there.
{
  const graph = () => document.querySelector("#compare .js-plotly-plot");
  let newest = null; // the latest pointer event over a panel
  let asking = false;
  let rings = null;

  const cardAt = ({ target }) => graph() && target.closest?.("#compare-panels .area")?.parentElement;
  const areaOf = (card) => card.querySelector(".area");
  // Plotly numbers its subplots "", "2", "3" and so on.
  const numberOf = (card) => (card.previousSibling ? [...card.parentElement.children].indexOf(card) + 1 : "");

  function panelOf(card) {
    const [xaxis, yaxis] = ["xaxis", "yaxis"].map((name) => graph()._fullLayout[name + numberOf(card)]);
    // The card is there before its subplot.
    return card.dataset.link && xaxis?._m ? { link: card.dataset.link, screen: eigenlens.plots.screen(graph(), { xaxis, yaxis }) } : null;
  }

  // A zoomed panel may not show the row.
  function inSight(card, [x, y]) {
    const { left, right, top, bottom } = areaOf(card).getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  }

  function mark(pixels) {
    rings?.remove();
    if (!pixels.length) return;
    rings = document.body.appendChild(eigenlens.svg("svg", { class: "lasso-sheet linked" }));
    rings.append(...pixels.flatMap(([cx, cy]) => ["halo", "ring"].map((kind) => eigenlens.svg("circle", { class: kind, cx, cy, r: 7 }))));
  }

  function leave() {
    if (!newest) return;
    newest = null;
    mark([]);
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
    mark(found?.pixels?.filter((pixel, at) => pixel && inSight(cards[at], pixel)) ?? []);
    if (found?.pixels) eigenlens.pointer.point({ row: found.row, link: card.dataset.link }, event);
    else eigenlens.pointer.leave();
    if (newest !== event) hover();
  }

  function follow(event) {
    if (!cardAt(event)?.dataset.link) return leave();
    newest = event;
    hover();
  }

  document.addEventListener("pointerdown", (event) => {
    follow(event);
    const card = cardAt(event);
    const panel = card && event.button === 0 && panelOf(card);
    const onOutline = (gesture) => eigenlens.command("select_in_panel", { ...panel, ...gesture });
    if (panel) eigenlens.followPress(event, { onOutline, within: areaOf(card) });
  });
  document.addEventListener("pointermove", (event) => (event.buttons ? leave() : follow(event)));
  for (const type of ["choice", "resize", "scroll"]) addEventListener(type, leave, true);

  // The cards take the pointer, so the wheel is handed on to the subplot over them.
  function zoom(event) {
    const card = cardAt(event);
    const subplot = card && graph().querySelector(`.nsewdrag[data-subplot="x${numberOf(card)}y${numberOf(card)}"]`);
    if (!subplot || areaOf(card).firstChild) return;
    event.preventDefault();
    leave();
    subplot.dispatchEvent(new WheelEvent("wheel", event));
  }
  addEventListener("plotcreated", ({ detail: { id } }) => {
    if (id === "compare") document.getElementById("compare-panels").addEventListener("wheel", zoom, { passive: false });
  });
  document.addEventListener("dblclick", (event) => cardAt(event) && eigenlens.plots.unzoom("compare"));
}
