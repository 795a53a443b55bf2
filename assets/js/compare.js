// Hover, lasso and zoom in Compare's panels. The browser reports pixels, and the server finds the rows there.
{
  let newest = null; // the latest pointer event over a panel
  let asked = null; // the one that the server is being asked about
  let rings = null;

  const cardAt = ({ target }) => target.closest?.("#compare-panels .area")?.parentElement;
  const areaOf = (card) => card.querySelector(".area");
  const placeOf = (card) => [...card.parentElement.children].indexOf(card);

  function panelOf(card) {
    const screen = eigenlens.plots.screen("compare", placeOf(card));
    // The card is there before its subplot.
    return card.dataset.link && screen ? { link: card.dataset.link, screen } : null;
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
    newest = asked = null;
    mark([]);
    eigenlens.pointer.leave();
  }

  // One question at a time, always about the newest place.
  function hover() {
    const card = cardAt(newest);
    if (asked || !card) return;
    const cards = [...card.parentElement.querySelectorAll("[data-link]")];
    const panels = cards.map(panelOf);
    if (panels.includes(null)) return;
    asked = { event: newest, card, cards };
    const where = { under: cards.indexOf(card), at: [newest.clientX, newest.clientY], finger: newest.pointerType === "touch" };
    dash_clientside.set_props("panel-pointer", { data: { ...eigenlens.session.request(), panels, ...where } });
  }

  eigenlens.callbacks.markPoint = (found) => {
    if (!asked) return;
    const { event, card, cards } = asked;
    asked = null;
    mark(found?.pixels.filter((pixel, at) => pixel && inSight(cards[at], pixel)) ?? []);
    if (found) eigenlens.pointer.point({ row: found.row, search: card.dataset.link }, event);
    else eigenlens.pointer.leave();
    if (newest !== event) hover();
  };

  function follow(event) {
    if (!cardAt(event)?.dataset.link) return leave();
    newest = event;
    hover();
  }

  document.addEventListener("pointerdown", (event) => {
    follow(event);
    const card = cardAt(event);
    const panel = card && event.button === 0 && panelOf(card);
    const onOutline = (gesture) => eigenlens.session.command("select_in_panel", { ...panel, ...gesture });
    if (panel) eigenlens.followPress(event, { onOutline, within: areaOf(card).getBoundingClientRect() });
  });
  document.addEventListener("pointermove", (event) => (event.buttons ? leave() : follow(event)));
  for (const type of ["choice", "resize", "scroll"]) addEventListener(type, leave, true);

  // The cards take the pointer, so the wheel is handed on to the subplot over them.
  function zoom(event) {
    const card = cardAt(event);
    const subplot = card && eigenlens.plots.subplot("compare", placeOf(card));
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
