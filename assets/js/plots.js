// Draws the server's figures with Plotly, in the theme's colours and at their panes' sizes.
{
  const CONFIG = { displayModeBar: false, showSendToCloud: false, scrollZoom: true, doubleClick: "autosize", showTips: false };
  const plots = (eigenlens.plots = { window: null });
  const shown = new Map(); // by id: the figure's JSON, and the geometry that it was drawn for
  let tokens = {};

  const graphOf = (id) => document.getElementById(id).firstElementChild;
  const token = (name) => (tokens[name] ??= getComputedStyle(document.documentElement).getPropertyValue(name).trim());
  const themed = (json) => json.replace(/var\((--[\w-]+)\)/g, (_, name) => JSON.stringify(token(name)).slice(1, -1));

  // The style sheet lays out the cards of a grid, and each subplot takes the place of its card.
  function geometry(id) {
    const pane = document.getElementById(id);
    const whole = pane.getBoundingClientRect();
    const cards = [...pane.parentElement.querySelectorAll(".panel .area")].map((area) => area.getBoundingClientRect());
    const across = (x) => (x - whole.left) / whole.width;
    const up = (y) => (whole.bottom - y) / whole.height;
    const domains = cards.map((card) => [[across(card.left), across(card.right)], [up(card.bottom), up(card.top)]]);
    return { width: Math.floor(whole.width), height: Math.floor(whole.height), domains };
  }

  plots.draw = async (id, json) => {
    const pane = document.getElementById(id);
    pane.classList.toggle("drawn", json !== "null");
    if (json === "null") {
      if (graphOf(id)) Plotly.purge(graphOf(id));
      pane.replaceChildren();
      return shown.delete(id);
    }
    const place = geometry(id);
    shown.set(id, { json, place: JSON.stringify(place) });
    if (!place.width || !place.height) return;

    const { data, layout } = JSON.parse(themed(json));
    place.domains.forEach(([x, y], index) => {
      const suffix = index ? index + 1 : "";
      if (!layout[`xaxis${suffix}`]) return;
      layout[`xaxis${suffix}`].domain = x;
      layout[`yaxis${suffix}`].domain = y;
    });
    const fresh = !graphOf(id);
    const graph = graphOf(id) ?? pane.appendChild(document.createElement("div"));
    if (graph.layout?.uirevision !== layout.uirevision) setZoomed(id, false);
    await Plotly.react(graph, data, { ...layout, width: place.width, height: place.height }, CONFIG);
    if (!fresh) return;
    sizes.observe(pane);
    graph.on("plotly_relayout", (changes) => onRelayout(id, graph, changes));
    dispatchEvent(new CustomEvent("plotcreated", { detail: { id, graph } }));
  };

  plots.json = (id) => shown.get(id)?.json;

  // Redraws whatever no longer fits its pane.
  plots.settle = async () => {
    for (const [id, { json, place }] of shown) {
      const now = geometry(id);
      if (now.width && JSON.stringify(now) !== place) await plots.draw(id, json);
    }
  };

  const sizes = new ResizeObserver(() => plots.settle());

  addEventListener("themechange", () => {
    tokens = {};
    for (const [id, entry] of shown) {
      entry.place = null;
      if (geometry(id).width) plots.draw(id, entry.json);
    }
  });

  function setZoomed(id, zoomed) {
    document.getElementById(id).classList.toggle("zoomed", zoomed);
    if (id === "projection" && !zoomed) plots.window = null;
  }

  function onRelayout(id, graph, changes) {
    if (!Object.keys(changes).some((key) => /range|camera/.test(key))) return;
    const { xaxis, yaxis, meta, uirevision } = graph._fullLayout;
    const zoomed = !xaxis?.autorange;
    setZoomed(id, zoomed);
    if (!meta?.dense) return;
    if (zoomed) plots.window = { x: xaxis.range, y: yaxis.range, width: xaxis._length, height: yaxis._length, revision: uirevision };
    eigenlens.refresh();
  }

  eigenlens.actions.unzoom = () => {
    const graph = graphOf("projection");
    if (!graph.layout.scene) return Plotly.relayout(graph, { "xaxis.autorange": true, "yaxis.autorange": true });
    const { camera } = JSON.parse(plots.json("projection")).layout.scene;
    return Plotly.relayout(graph, { "scene.camera": camera }).then(() => setZoomed("projection", false));
  };
}
