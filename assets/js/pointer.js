// The card beside the point under the pointer. The server writes it; the browser places it.
{
  const GAP = 16;
  const REST_MS = 60;
  const card = () => document.getElementById("card");
  let current = null;
  let resting;

  function point(about, { clientX, clientY }) {
    const key = JSON.stringify(about);
    const { style, classList } = card();
    const [right, below] = [clientX < innerWidth * 0.55, clientY < innerHeight * 0.55];
    style.left = right ? `${clientX + GAP}px` : "";
    style.right = right ? "" : `${innerWidth - clientX + GAP}px`;
    style.top = below ? `${clientY + GAP / 2}px` : "";
    style.bottom = below ? "" : `${innerHeight - clientY + GAP / 2}px`;
    // The card still tells of the last point.
    if (current === null) dash_clientside.set_props("card", { children: null });
    classList.add("shown");
    if (key !== current) dash_clientside.set_props("pointer", { data: { ...eigenlens.session.request(), ...about } });
    current = key;
  }

  function leave() {
    clearTimeout(resting);
    if (current === null) return;
    current = null;
    card().classList.remove("shown");
  }

  eigenlens.pointer = { point, leave, row: () => JSON.parse(current)?.row };

  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    let pointer;
    // A finger has no hover: its tap opens the point.
    const hovering = () => pointer && pointer.pointerType !== "touch" && !pointer.buttons;
    graph.on("plotly_hover", ({ points: [{ customdata }] }) => hovering() && customdata !== undefined && point({ row: customdata }, pointer));
    graph.on("plotly_unhover", leave);
    graph.addEventListener("pointerdown", (event) => (pointer = event), true);
    graph.addEventListener("pointerleave", leave);
    graph.addEventListener("pointermove", (event) => {
      pointer = event;
      if (!eigenlens.plots.meta(id).dense || !eigenlens.plots.hasImage(id)) return;
      // A density image has no points to hover over, so the server looks for the nearest row.
      leave();
      if (hovering()) resting = setTimeout(() => point({ at: [event.clientX, event.clientY], screen: eigenlens.plots.screen(id) }, event), REST_MS);
    }, true);
  });

  addEventListener("choice", leave);
  addEventListener("scroll", leave, true);
}
