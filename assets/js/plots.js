// The one adapter to Plotly: whatever reads its private fields stands here.
{
  const GESTURE_PAUSE_MS = 120;
  const plots = (eigenlens.plots = {});
  // Plotly would draw four pixels for each one of an ordinary screen.
  Plotly.setPlotConfig({ plotGlPixelRatio: Math.min(Math.max(devicePixelRatio, 1), 2) });
  const graphOf = (plots.graph = (id) => document.querySelector(`#${id} .js-plotly-plot`));
  const paneOf = (id) => document.getElementById(id)?.closest(".plot");
  const nextFrame = () => new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 100)));
  const axesOf = ({ _fullLayout }) => Object.keys(_fullLayout).filter((key) => /^[xy]axis\d*$/.test(key)).sort().map((key) => _fullLayout[key]);
  const suffix = (panel) => (panel ? panel + 1 : ""); // Plotly numbers its subplots "", "2", "3" and so on
  const isZoomed = (id) => paneOf(id).classList.contains("zoomed");
  const setZoomed = (id, zoomed) => paneOf(id).classList.toggle("zoomed", zoomed);

  plots.figure = (id) => dash_component_api.getLayout(id).props.figure;
  plots.meta = (id) => graphOf(id)?.layout?.meta ?? {};
  plots.hasImage = (id) => graphOf(id).layout.images?.length > 0;

  // The size of the projection's pane, and the part of its plane that the user zoomed to.
  let size = null; // it is remembered while the pane is hidden
  function measure() {
    const pane = paneOf("projection");
    if (pane?.clientWidth) size = { width: pane.clientWidth, height: pane.clientHeight };
  }

  plots.window = () => {
    if (!size) measure();
    if (!size) return null;
    const { xaxis, yaxis, uirevision } = graphOf("projection")?._fullLayout ?? {};
    const zoom = xaxis && isZoomed("projection") && { x: xaxis.range, y: yaxis.range, revision: uirevision };
    return { x: [0, 1], y: [0, 1], ...size, ...zoom };
  };

  // The matrix from (x, y, z, 1) in the data to (left, top, 1) in the window, times the depth.
  plots.screen = (id, panel = 0) => {
    const graph = graphOf(id);
    const { [`xaxis${suffix(panel)}`]: xaxis, [`yaxis${suffix(panel)}`]: yaxis, scene } = graph._fullLayout;
    if (!scene) {
      const { left, top } = graph.getBoundingClientRect();
      return xaxis?._m ? [[xaxis._m, 0, 0, left + xaxis._offset + xaxis._b], [0, yaxis._m, 0, top + yaxis._offset + yaxis._b], [0, 0, 0, 1]] : null;
    }
    const { glplot, dataScale, container } = scene._scene;
    const { left, top, width, height } = container.getBoundingClientRect();
    const [projection, view, model] = ["projection", "view", "model"].map((name) => new DOMMatrix([...glplot.cameraParams[name]]));
    const pixels = new DOMMatrix().translate(left + width / 2, top + height / 2).scale(width / 2, -height / 2);
    const cells = pixels.multiply(projection).multiply(view).multiply(model).scale(...dataScale).toFloat64Array();
    return [0, 1, 3].map((line) => [0, 4, 8, 12].map((column) => cells[column + line]));
  };

  // The part of the window in which points show.
  plots.area = (id) => {
    const { left, top } = graphOf(id).getBoundingClientRect();
    const { l, t, w, h } = graphOf(id)._fullLayout._size;
    return new DOMRect(left + l, top + t, w, h);
  };

  plots.pixelAcross = (id, value) => {
    const xaxis = graphOf(id)?._fullLayout.xaxis;
    return xaxis && xaxis._offset + xaxis.d2p(value);
  };

  // The flat markers as they lie now. What it returns outlasts the next drawing.
  plots.markers = (id) => {
    const { _fullLayout: { xaxis, yaxis, meta, _size: { l, t, w, h } }, _fullData } = graphOf(id);
    const trace = _fullData.find((each) => each.customdata);
    if (!trace || !xaxis || meta.dense) return null;
    const [across, up] = [xaxis, yaxis].map(({ _offset, _m, _b }) => (value) => _offset + _b + _m * value);
    const { x, y, customdata, marker: { color, size } } = trace;
    const point = (at) => ({ x: across(x[at]), y: up(y[at]), colour: typeof color === "string" ? color : color[at] });
    return { byRow: () => new Map(Array.from(customdata, (row, at) => [row, point(at)])), size, table: meta.table, area: [l, t, w, h] };
  };

  // The figure with the user's zoom and camera.
  plots.asShown = (id) => {
    const figure = structuredClone({ data: [], layout: plots.figure(id).layout });
    figure.data = JSON.parse(JSON.stringify(plots.figure(id).data, (key, value) => (key[0] === "_" ? undefined : value)));
    for (const { _name, range, autorange } of axesOf(graphOf(id))) {
      if (!autorange && figure.layout[_name]) Object.assign(figure.layout[_name], { range, autorange });
    }
    const { scene } = graphOf(id)._fullLayout;
    if (scene) figure.layout.scene.camera = scene._scene.getCamera();
    return figure;
  };

  plots.subplot = (id, panel) => graphOf(id).querySelector(`.nsewdrag[data-subplot="x${suffix(panel)}y${suffix(panel)}"]`);

  // The style sheet lays out the cards of a sheet, and each subplot takes the place of its card.
  eigenlens.callbacks.fit = (figure) => {
    const pane = paneOf(dash_clientside.callback_context.outputs_list.id);
    const whole = pane.getBoundingClientRect();
    if (!figure || !whole.width) return dash_clientside.no_update;
    const layout = { ...figure.layout };
    pane.parentElement.querySelectorAll(".panel .area").forEach((area, panel) => {
      const { left, right, top, bottom } = area.getBoundingClientRect();
      const place = (axis, domain) => layout[axis] && (layout[axis] = { ...layout[axis], domain });
      place(`xaxis${suffix(panel)}`, [left, right].map((x) => (x - whole.left) / whole.width));
      place(`yaxis${suffix(panel)}`, [bottom, top].map((y) => (whole.bottom - y) / whole.height));
    });
    return { data: figure.data, layout };
  };

  plots.draw = (id, figure) => {
    const drawn = new Promise((resolve) => graphOf(id).once("plotly_afterplot", resolve));
    dash_clientside.set_props(id, { figure });
    return drawn;
  };

  // Until every plot in sight is drawn at the size of its pane, and the points have come to rest.
  plots.settle = async () => {
    const inSight = () => [...document.querySelectorAll(".plot .dash-graph")].filter((each) => each.offsetWidth);
    while (inSight().some(({ id }) => !attached.has(id))) await nextFrame();
    for (const { id } of inSight()) await resize(id);
    await eigenlens.glide.done;
  };

  // At once, where dcc.Graph would first wait for the size to rest.
  function resize(id) {
    const { _fullLayout: { width, height }, clientWidth, clientHeight } = graphOf(id);
    const stale = clientWidth && clientHeight && Math.abs(width - clientWidth) + Math.abs(height - clientHeight) > 2;
    return stale && Plotly.relayout(graphOf(id), { autosize: true });
  }

  plots.unzoom = (id) => {
    const graph = graphOf(id);
    if (!graph.layout.scene) return Plotly.relayout(graph, Object.fromEntries(axesOf(graph).map(({ _name }) => [`${_name}.autorange`, true])));
    return Plotly.relayout(graph, { "scene.camera": structuredClone(graph.layout.meta.camera) }).then(() => setZoomed(id, false));
  };
  eigenlens.actions.unzoom = (button) => plots.unzoom(button.parentElement.querySelector(".dash-graph").id);

  const noteZoom = (id) => setZoomed(id, axesOf(graphOf(id)).some((axis) => !axis.autorange && !axis.fixedrange));
  const atEnd = () => eigenlens.player.frame() === null;

  // A row that was opened by its name may lie outside the zoomed part, which then moves there.
  function bringIntoSight(id, place) {
    const axes = axesOf(graphOf(id));
    if (axes.every(({ range: [low, high] }, at) => low < place[at] && place[at] < high)) return;
    const around = ({ _name, range: [low, high] }, at) => [`${_name}.range`, [place[at] - (high - low) / 2, place[at] + (high - low) / 2]];
    Plotly.relayout(graphOf(id), Object.fromEntries(axes.map(around).filter((_, at) => !axes[at].fixedrange)));
  }

  // Names and zoomed images are made for a size, so another size asks for them again, once.
  let refitted;
  function refit() {
    const { fitted } = plots.meta("projection");
    const { width, height } = (fitted && atEnd() && paneOf("projection").clientWidth && plots.window()) || {};
    if (!width) return void (refitted = null);
    const asked = `${fitted} ${width} ${height}`;
    if (Math.hypot(width - fitted[0], height - fitted[1]) > 12 && refitted !== asked) eigenlens.session.refresh({ delay: GESTURE_PAUSE_MS, keepNotes: true });
    refitted = asked;
  }

  const attached = new Set();
  function attach(id) {
    const graph = graphOf(id);
    let before = {};
    graph.on("plotly_react", () => {
      const { scene, uirevision, meta: { open } = {} } = graph.layout;
      if (!scene) noteZoom(id);
      else if (before.uirevision !== uirevision) setZoomed(id, false);
      if (open && String(open) !== String(before.open) && isZoomed(id)) bringIntoSight(id, open);
      before = { uirevision, open };
    });
    graph.on("plotly_relayout", (changes) => {
      if (changes.autosize && id === "projection") eigenlens.session.whenAtRest(refit);
      if (!Object.keys(changes).some((key) => /range|camera/.test(key))) return;
      if (graph.layout.scene) setZoomed(id, true);
      else noteZoom(id);
      if (plots.meta(id).follows && atEnd()) eigenlens.session.refresh({ delay: GESTURE_PAUSE_MS });
    });
    if (paneOf(id).parentElement.matches(".sheet")) sheets.observe(paneOf(id));
    if (id === "projection") new ResizeObserver(measure).observe(paneOf(id));
    attached.add(id);
    dispatchEvent(new CustomEvent("plotcreated", { detail: { id, graph } }));
  }

  const sheets = new ResizeObserver(() => dash_clientside.set_props("resized", { data: Date.now() }));
  addEventListener("shown", ({ detail }) => detail.status === "ready" && refit());

  // dcc.Graph loads late, and says nothing when it has.
  (async () => {
    for (let ids = []; !ids.length || attached.size < ids.length; await nextFrame()) {
      ids = [...document.querySelectorAll(".plot .dash-graph")].map(({ id }) => id);
      ids.filter((id) => !attached.has(id) && graphOf(id)?.on).forEach(attach);
    }
  })();
}
