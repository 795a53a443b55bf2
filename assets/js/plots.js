// Draws the server's figures with Plotly, in the theme's colours and at their panes' sizes.
{
  const CONFIG = { displayModeBar: false, showSendToCloud: false, scrollZoom: true, doubleClick: "autosize", showTips: false };
  // Plotly would draw four pixels for each one of an ordinary screen.
  CONFIG.plotGlPixelRatio = Math.min(Math.max(devicePixelRatio, 1), 2);
  const plots = (eigenlens.plots = {});
  const shown = new Map(); // by id: the figure's JSON, and the geometry that it was drawn for
  const GESTURE_PAUSE_MS = 120;
  let tokens = {};

  const graphOf = (id) => document.getElementById(id).firstElementChild;
  const axesOf = ({ _fullLayout }) => Object.keys(_fullLayout).filter((key) => /^[xy]axis\d*$/.test(key)).sort().map((key) => _fullLayout[key]);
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

  // The size of the projection's pane, and the part of its plane that the user zoomed to.
  let size = null; // it is remembered while the pane is hidden
  plots.window = () => {
    const pane = document.getElementById("projection");
    if (pane?.clientWidth) size = { width: pane.clientWidth, height: pane.clientHeight };
    if (!size) return null;
    const { xaxis, yaxis, uirevision } = graphOf("projection")?._fullLayout ?? {};
    const zoom = xaxis && pane.classList.contains("zoomed") && { x: xaxis.range, y: yaxis.range, revision: uirevision };
    return { x: [0, 1], y: [0, 1], ...size, ...zoom };
  };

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
    const before = graph.layout;
    const arrive = id === "projection" && eigenlens.glide.depart(graph);
    await Plotly.react(graph, data, { ...layout, width: place.width, height: place.height }, CONFIG);
    if (!layout.scene) noteZoom(id);
    else if (before?.uirevision !== layout.uirevision) setZoomed(id, false);
    if (String(layout.meta?.open) !== String(before?.meta?.open)) await bringIntoSight(graph, layout.meta?.open);
    if (arrive) arrive();
    if (id === "projection") refit(layout.meta?.fitted);
    if (!fresh) return;
    sizes.observe(pane);
    graph.on("plotly_relayout", (changes) => onRelayout(id, graph, changes));
    dispatchEvent(new CustomEvent("plotcreated", { detail: { id, graph } }));
  };

  // A row that was opened by its name may lie outside the zoomed part, which then moves there.
  function bringIntoSight(graph, place) {
    if (!place || !graph.parentElement.classList.contains("zoomed")) return null;
    const axes = axesOf(graph);
    if (axes.every(({ range: [low, high] }, at) => low < place[at] && place[at] < high)) return null;
    const around = ({ _name, range: [low, high] }, at) => [`${_name}.range`, [place[at] - (high - low) / 2, place[at] + (high - low) / 2]];
    return Plotly.relayout(graph, Object.fromEntries(axes.map(around).filter((_, at) => !axes[at].fixedrange)));
  }

  // Names and zoomed images are made for a size, so another size asks for them again, once.
  let refitted;
  function refit(fitted) {
    const { width, height } = (fitted && eigenlens.player.frame() === null && plots.window()) || {};
    if (!width) return void (refitted = null);
    const asked = `${fitted} ${width} ${height}`;
    if (Math.hypot(width - fitted[0], height - fitted[1]) > 12 && refitted !== asked) eigenlens.refresh({ delay: GESTURE_PAUSE_MS });
    refitted = asked;
  }

  // The matrix from (x, y, z, 1) in the data to (left, top, 1) in the window, times the depth.
  plots.screen = (graph, { xaxis, yaxis, scene } = graph._fullLayout) => {
    if (!scene) {
      const { left, top } = graph.getBoundingClientRect();
      return [[xaxis._m, 0, 0, left + xaxis._offset + xaxis._b], [0, yaxis._m, 0, top + yaxis._offset + yaxis._b], [0, 0, 0, 1]];
    }
    const { glplot, dataScale, container } = scene._scene;
    const { left, top, width, height } = container.getBoundingClientRect();
    const [projection, view, model] = ["projection", "view", "model"].map((name) => new DOMMatrix([...glplot.cameraParams[name]]));
    const pixels = new DOMMatrix().translate(left + width / 2, top + height / 2).scale(width / 2, -height / 2);
    const cells = pixels.multiply(projection).multiply(view).multiply(model).scale(...dataScale).toFloat64Array();
    return [0, 1, 3].map((line) => [0, 4, 8, 12].map((column) => cells[column + line]));
  };

  plots.json = (id) => shown.get(id)?.json;

  // Redraws whatever no longer fits its pane, and waits for the points to come to rest.
  plots.settle = async () => {
    for (const [id, { json, place }] of shown) {
      const now = geometry(id);
      if (now.width && JSON.stringify(now) !== place) await plots.draw(id, json);
    }
    await eigenlens.glide.done;
  };

  const sizes = new ResizeObserver(() => plots.settle());

  addEventListener("themechange", () => {
    tokens = {};
    for (const [id, entry] of shown) {
      entry.place = null;
      if (geometry(id).width) plots.draw(id, entry.json);
    }
  });

  const setZoomed = (id, zoomed) => document.getElementById(id).classList.toggle("zoomed", zoomed);
  const noteZoom = (id) => setZoomed(id, axesOf(graphOf(id)).some((axis) => !axis.autorange && !axis.fixedrange));

  function onRelayout(id, graph, changes) {
    if (!Object.keys(changes).some((key) => /range|camera/.test(key))) return;
    const { scene, meta } = graph._fullLayout;
    if (scene) setZoomed(id, true);
    else noteZoom(id);
    if (meta?.follows && eigenlens.player.frame() === null) eigenlens.refresh({ delay: GESTURE_PAUSE_MS });
  }

  plots.axes = axesOf;
  plots.unzoom = (id) => {
    const graph = graphOf(id);
    if (!graph.layout.scene) return Plotly.relayout(graph, Object.fromEntries(axesOf(graph).map(({ _name }) => [`${_name}.autorange`, true])));
    const { camera } = JSON.parse(plots.json(id)).layout.scene;
    return Plotly.relayout(graph, { "scene.camera": camera }).then(() => setZoomed(id, false));
  };
  eigenlens.actions.unzoom = (button) => plots.unzoom(button.parentElement.querySelector(".plot").id);
}
