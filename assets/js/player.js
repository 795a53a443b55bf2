// Plays a run's recorded frames. While the run goes on, it pulls the newest as soon as the last is drawn.
{
  const FRAME_MS = { usual: 40, slow: 250 };
  const part = (selector) => document.querySelector(`#player ${selector}`);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let mode = "end"; // "live", "playing", "paused" or "end"
  let count = 0;
  let running = false;
  let index = 0;
  let pace = "usual";
  let take = 0; // rises whenever the frames on their way become stale
  let finalFigure = null;
  let shown = null; // the frame's figure

  const fetchFrame = (at) => eigenlens.session.post(`api/frames/${at}`).then((frame) => (frame?.figure ? frame : null));

  function setMode(next) {
    mode = document.documentElement.dataset.player = next;
    return (take += 1);
  }

  function showPlace(at, caption, step) {
    index = at;
    const slider = part("input");
    slider.max = running ? count - 1 : count;
    slider.value = at;
    slider.style.setProperty("--filled", `${(100 * at) / (slider.max || 1)}%`);
    slider.setAttribute("aria-valuetext", caption);
    part(".step").textContent = caption;
    if (step !== undefined) document.querySelector(".scree-plot").style.setProperty("--step", `${eigenlens.plots.pixelAcross("scree", step)}px`);
  }

  async function drawFrame(frame) {
    count = Math.max(count, frame.count);
    showPlace(frame.index, frame.caption, frame.step);
    // In motion the ticks would only flicker, and they are a third of a frame's cost.
    const { xaxis, yaxis } = frame.figure.layout;
    if (mode !== "paused" && xaxis) for (const axis of [xaxis, yaxis]) axis.tickvals ??= [];
    frame.figure.layout.meta.frame = true;
    await eigenlens.plots.draw("projection", (shown = frame.figure));
  }

  async function follow() {
    const mine = setMode("live");
    for (let last = -1, coming = fetchFrame(1e6); ; ) {
      const frame = await coming;
      if (mine !== take || !frame) return;
      if (frame.index === last) await pause(FRAME_MS.usual / 2);
      if (mine !== take) return;
      coming = fetchFrame(1e6);
      if (frame.index !== last) await drawFrame(frame);
      last = frame.index;
    }
  }

  async function play(from) {
    const mine = setMode("playing");
    for (let at = from, coming = fetchFrame(at); at < count; at += 1) {
      const frame = await coming;
      if (mine !== take || !frame) return;
      coming = fetchFrame(at + 1);
      await Promise.all([pause(FRAME_MS[pace]), drawFrame(frame)]);
    }
    if (mine === take) running ? follow() : finish();
  }

  async function pauseAt(at) {
    const mine = setMode("paused");
    const frame = await fetchFrame(at);
    if (mine === take && frame) drawFrame(frame);
  }

  function finish() {
    setMode("end");
    showPlace(count, part(".step").dataset.end);
    if (finalFigure && eigenlens.plots.meta("projection").frame) eigenlens.plots.draw("projection", finalFigure);
    shown = null;
  }

  // The final picture comes from a callback. While the user looks at an earlier step, it waits.
  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    graph.on("plotly_react", () => {
      if (eigenlens.plots.meta(id).frame) return;
      finalFigure = eigenlens.plots.figure(id);
      if (shown && mode !== "live") eigenlens.plots.draw(id, shown);
    });
  });

  eigenlens.player = {
    update(frames, stillRunning) {
      [count, running] = [frames, stillRunning];
      // A run with no frames yet leaves the bar as it is, so that the plot does not jump.
      if (frames || !running) document.documentElement.toggleAttribute("data-film", frames > 0);
      if (running && frames && mode === "end") follow();
      else if (!running && (mode === "live" || mode === "end")) finish();
      else if (frames && mode !== "live") showPlace(index, part(".step").textContent);
    },
    // The frame on show, or null for the final picture.
    frame: () => (mode === "end" ? null : index),
  };

  eigenlens.actions.play = () => {
    if (mode === "live" || mode === "playing") return pauseAt(index);
    const from = mode === "end" ? 0 : index + 1;
    return play(from);
  };

  eigenlens.actions.slow = (button) => {
    pace = pace === "slow" ? "usual" : "slow";
    button.setAttribute("aria-pressed", pace === "slow");
  };

  // Dash is not told: a callback for each frame would cost a tenth of the frame rate.
  addEventListener("input", (event) => {
    const { target } = event;
    if (!target.matches("#player input")) return;
    event.stopPropagation();
    target.valueAsNumber >= count ? finish() : pauseAt(target.valueAsNumber);
  }, true);

  addEventListener("choice", () => {
    shown = null;
    setMode("end");
  });
}
