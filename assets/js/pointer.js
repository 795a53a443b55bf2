// The card beside the point under the pointer. The server writes it; the browser places it.
{
  const GAP = 16;
  const card = () => document.getElementById("card");
  let current = null;

  function point(about, { clientX, clientY }) {
    const key = JSON.stringify(about);
    const { style, classList } = card();
    const [right, below] = [clientX < innerWidth * 0.55, clientY < innerHeight * 0.55];
    style.left = right ? `${clientX + GAP}px` : "";
    style.right = right ? "" : `${innerWidth - clientX + GAP}px`;
    style.top = below ? `${clientY + GAP / 2}px` : "";
    style.bottom = below ? "" : `${innerHeight - clientY + GAP / 2}px`;
    classList.add("shown");
    if (key !== current) dash_clientside.set_props("pointer", { data: { ...eigenlens.question(), ...about } });
    current = key;
  }

  function leave() {
    if (current === null) return;
    current = null;
    card().classList.remove("shown");
    dash_clientside.set_props("card", { children: null });
  }

  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    let pointer;
    let resting;
    const onPoint = ({ points }) => points[0].customdata !== undefined && point({ row: points[0].customdata }, pointer);
    graph.on("plotly_hover", onPoint);
    graph.on("plotly_click", onPoint);
    graph.on("plotly_unhover", leave);
    graph.addEventListener("pointerdown", (event) => (pointer = event), true);
    graph.addEventListener("pointerleave", (event) => {
      clearTimeout(resting);
      if (event.pointerType === "mouse") leave();
    });
    graph.addEventListener("pointermove", (event) => {
      pointer = event;
      const { xaxis, yaxis, images, meta } = graph._fullLayout;
      if (!meta?.dense || !images?.length || event.buttons) return;
      // A density image has no points to hover over, so the server looks for the nearest row.
      const box = graph.getBoundingClientRect();
      const [x, y] = [event.clientX - box.left - xaxis._offset, event.clientY - box.top - yaxis._offset];
      const at = [xaxis.p2d(x), yaxis.p2d(y)];
      clearTimeout(resting);
      resting = setTimeout(() => point({ at, pixel: [xaxis.p2d(x + 1) - at[0], at[1] - yaxis.p2d(y + 1)] }, event), 40);
    }, true);
  });

  addEventListener("choice", leave);
  addEventListener("scroll", leave, true);
}
