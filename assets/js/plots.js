// Draws the server's figures with Plotly, in the theme's colours and at their panes' sizes.
{
  const CONFIG = { displayModeBar: false, showSendToCloud: false, scrollZoom: true, doubleClick: "autosize", showTips: false };
  // Plotly would draw four pixels for each one of an ordinary screen.
  CONFIG.plotGlPixelRatio = Math.min(Math.max(devicePixelRatio, 1), 2);
  const plots = (eigenlens.plots = {});
  const shown = new Map(); // by id: the figure's JSON, and the geometry that it was drawn for
  const GESTURE_PAUSE_MS = 120;
  const MARGINS = { width: 78, height: 58 };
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

  // What the projection shows: the zoomed part of its plane, or else only its size.
  Object.defineProperty(plots, "window", {
    get() {
      const pane = document.getElementById("projection");
      const { xaxis, yaxis, uirevision } = pane?.firstElementChild?._fullLayout ?? {};
      if (xaxis && pane.classList.contains("zoomed")) {
        return { x: xaxis.range, y: yaxis.range, width: xaxis._length, height: yaxis._length, revision: uirevision ?? "" };
      }
      if (!(pane?.clientWidth > 2 * MARGINS.width && pane.clientHeight > 2 * MARGINS.height)) return null;
      return { x: [0, 1], y: [0, 1], width: pane.clientWidth - MARGINS.width, height: pane.clientHeight - MARGINS.height, revision: "whole" };
    },
  });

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
    const arrive = id === "projection" && eigenlens.glide.depart(graph);
    await Plotly.react(graph, data, { ...layout, width: place.width, height: place.height }, CONFIG);
    if (arrive) arrive();
    if (id === "projection") refit(layout.meta?.fitted);
    if (!fresh) return;
    sizes.observe(pane);
    graph.on("plotly_relayout", (changes) => onRelayout(id, graph, changes));
    dispatchEvent(new CustomEvent("plotcreated", { detail: { id, graph } }));
  };

  // Names and zoomed images are made for a size, so another size asks for them again, once.
  let refitted;
  function refit(fitted) {
    const { width, height } = (fitted && eigenlens.player.frame() === null && plots.window) || {};
    if (!width) return void (refitted = null);
    const asked = `${fitted} ${width} ${height}`;
    if (Math.hypot(width - fitted[0], height - fitted[1]) > 12 && refitted !== asked) eigenlens.refresh({ delay: GESTURE_PAUSE_MS });
    refitted = asked;
  }

  // The matrix from (x, y, z, 1) in the data to (left, top, 1) in the window, times the depth.
  plots.screen = (graph) => {
    const { xaxis, yaxis, scene } = graph._fullLayout;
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

  function onRelayout(id, graph, changes) {
    if (!Object.keys(changes).some((key) => /range|camera/.test(key))) return;
    const { xaxis, meta } = graph._fullLayout;
    setZoomed(id, !xaxis?.autorange);
    if (meta?.follows && eigenlens.player.frame() === null) eigenlens.refresh({ delay: GESTURE_PAUSE_MS });
  }

  eigenlens.actions.unzoom = () => {
    const graph = graphOf("projection");
    if (!graph.layout.scene) return Plotly.relayout(graph, { "xaxis.autorange": true, "yaxis.autorange": true });
    const { camera } = JSON.parse(plots.json("projection")).layout.scene;
    return Plotly.relayout(graph, { "scene.camera": camera }).then(() => setZoomed("projection", false));
  };
}
