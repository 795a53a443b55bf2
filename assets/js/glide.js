// Moves the points from one projection to the next. Plotly draws the new picture at once, unseen, while
// a plain canvas shows the way there.
{
  const DURATION_MS = 320;
  const LONGEST_STEP_MS = 50; // a busy page pauses the glide instead of swallowing it
  const MIRRORED = -0.2;
  const still = matchMedia("(prefers-reduced-motion: reduce)");
  const glide = (eigenlens.glide = { done: null });
  let flight = null; // the points in the air, and how to land them

  // dcc.Graph gives no notice before it draws, so each drawing is kept as the start of the next glide.
  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    let last = null;
    let lastData = null;
    graph.on("plotly_afterplot", () => {
      const [before, same] = [last, graph.data === lastData];
      // Neither to a frame of a run, nor from one.
      [last, lastData] = [eigenlens.plots.meta(id).frame ? null : eigenlens.plots.markers(id), graph.data];
      if (same) return;
      const airborne = flight?.now;
      flight?.land();
      if (still.matches || document.hidden || !before || !last || before.table !== last.table) return;
      const from = airborne ?? before.byRow();
      const pairs = [...last.byRow()].filter(([row]) => from.has(row)).map(([row, end]) => [from.get(row), end, row]);
      if (pairs.some(([start, end]) => Math.hypot(end.x - start.x, end.y - start.y) > 2)) fly(graph.closest(".plot"), pairs, last);
    });
  });

  // How the two pictures lie to each other: their centres, the turn that best fits, and whether one mirrors the other.
  function relation(pairs) {
    const mean = (of) => pairs.reduce((sum, pair) => sum + of(pair), 0) / pairs.length;
    const centres = [0, 1].map((side) => ({ x: mean((pair) => pair[side].x), y: mean((pair) => pair[side].y) }));
    const moments = (one, other) =>
      ["xx", "xy", "yx", "yy"].map(([a, b]) => mean((pair) => (pair[one][a] - centres[one][a]) * (pair[other][b] - centres[other][b])));
    const determinant = ([xx, xy, yx, yy]) => xx * yy - xy * yx;
    const [xx, xy, yx, yy] = moments(0, 1);
    const handedness = determinant([xx, xy, yx, yy]) / Math.sqrt(determinant(moments(0, 0)) * determinant(moments(1, 1)));
    return { centres, turn: Math.atan2(xy - yx, xx + yy), mirrored: handedness < MIRRORED };
  }

  function fly(pane, pairs, to) {
    const canvas = pane.appendChild(document.createElement("canvas"));
    [canvas.width, canvas.height] = [pane.clientWidth * devicePixelRatio, pane.clientHeight * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const [left, top, width, height] = to.area;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(left, top, width, height);
    pen.clip();
    const { centres: [a, b], turn, mirrored } = relation(pairs);
    // Straight paths through a wide turn would crush the picture on the way, so it turns as a whole.
    const angle = Math.abs(turn) > 1 ? turn : 0;

    function dots(points, opacity) {
      pen.globalAlpha = 0.85 * opacity;
      for (const { x, y, colour } of points) {
        pen.fillStyle = colour;
        pen.beginPath();
        pen.arc(x, y, to.size / 2, 0, 2 * Math.PI);
        pen.fill();
      }
    }

    function paint(t) {
      pen.clearRect(left, top, width, height);
      // No path leads to a mirror image without flipping the picture over, so one fades into the other.
      if (mirrored) return [1 - t, t].forEach((opacity, side) => dots(pairs.map((pair) => pair[side]), opacity));
      const [c0, s0, c1, s1] = [t, t - 1].flatMap((share) => [Math.cos(angle * share), Math.sin(angle * share)]);
      const between = ([start, end]) => {
        const [x0, y0, x1, y1] = [start.x - a.x, start.y - a.y, end.x - b.x, end.y - b.y];
        const x = (1 - t) * (a.x + c0 * x0 - s0 * y0) + t * (b.x + c1 * x1 - s1 * y1);
        const y = (1 - t) * (a.y + s0 * x0 + c0 * y0) + t * (b.y + s1 * x1 + c1 * y1);
        return { x, y, colour: end.colour };
      };
      mine.now = new Map(pairs.map((pair) => [pair[2], between(pair)]));
      return dots(mine.now.values(), 1);
    }

    const mine = (flight = {});
    glide.done = new Promise((resolve) => {
      mine.land = () => {
        flight = null;
        canvas.remove();
        pane.classList.remove("gliding");
        resolve();
      };
    });
    let elapsed = 0;
    let last;
    function step(time) {
      if (flight !== mine) return;
      elapsed += Math.min(time - (last ?? time), LONGEST_STEP_MS);
      last = time;
      if (elapsed >= DURATION_MS) return mine.land();
      paint((1 - Math.cos((Math.PI * elapsed) / DURATION_MS)) / 2);
      requestAnimationFrame(step);
    }
    pane.classList.add("gliding");
    paint(0);
    requestAnimationFrame(step);
  }

  for (const type of ["pointerdown", "wheel"]) addEventListener(type, ({ target }) => target.closest?.("#projection") && flight?.land(), true);
  document.addEventListener("visibilitychange", () => flight?.land());
}
