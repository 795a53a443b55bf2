// Clicks and lassos on the projection. The browser reports pixels, and the server finds the rows there.
{
  const CLICK_PIXELS = { mouse: 4, pen: 6, touch: 10 };
  const CORNER_PIXELS = 3;
  const root = document.documentElement;

  function setDrag(mode) {
    root.dataset.drag = mode;
    for (const button of document.querySelectorAll(".drags button")) button.setAttribute("aria-pressed", button.dataset.action === mode);
  }
  eigenlens.actions.pan = () => setDrag("pan");
  eigenlens.actions.lasso = () => setDrag("lasso");

  const canPick = (graph) => graph.layout?.meta?.table !== undefined;
  const lassoing = (graph, event) => canPick(graph) && (event.shiftKey || root.dataset.drag === "lasso");

  function follow(graph, down) {
    const lasso = lassoing(graph, down);
    const outline = [[down.clientX, down.clientY]];
    const hovered = eigenlens.pointer.row();
    const gesture = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: gesture.signal });
    const sheet = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const loop = sheet.appendChild(document.createElementNS(sheet.namespaceURI, "polygon"));
    const from = ([x, y], event) => Math.hypot(event.clientX - x, event.clientY - y);
    let dragged = false;
    sheet.classList.add("lasso-sheet");

    function end() {
      gesture.abort();
      sheet.remove();
    }

    listen("pointermove", (event) => {
      dragged ||= from(outline[0], event) > (CLICK_PIXELS[event.pointerType] ?? CLICK_PIXELS.mouse);
      if (!lasso || !dragged || from(outline.at(-1), event) < CORNER_PIXELS) return;
      outline.push([event.clientX, event.clientY]);
      loop.setAttribute("points", outline.join(" "));
      if (!sheet.isConnected) document.body.append(sheet);
    });
    listen("pointerup", (event) => {
      end();
      const about = { screen: eigenlens.plots.screen(graph), frame: eigenlens.player.frame() };
      if (!dragged) eigenlens.command("open_point", { ...about, at: outline[0], hovered, finger: event.pointerType === "touch" });
      else if (outline.length > 2) eigenlens.command("select_outline", { ...about, outline, add: event.ctrlKey || event.metaKey });
    });
    listen("pointercancel", end);
    listen("pointerdown", ({ isPrimary }) => isPrimary || end());
    listen("keydown", ({ key }) => key === "Escape" && end());
  }

  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    setDrag(root.dataset.drag ?? "pan");
    graph.addEventListener("pointerdown", (event) => event.isPrimary && event.button === 0 && canPick(graph) && follow(graph, event), true);
    // Plotly must not pan or turn under a lasso.
    for (const type of ["mousedown", "mousemove", "touchstart", "touchmove"]) {
      const keep = (event) => {
        if (event.buttons === 0 || !lassoing(graph, event)) return;
        event.stopPropagation();
        event.preventDefault();
      };
      graph.addEventListener(type, keep, { capture: true, passive: false });
    }
  });

  document.addEventListener("submit", (event) => {
    const name = event.target.dataset.submit;
    if (!name) return;
    event.preventDefault();
    eigenlens.command(name, event.target.querySelector("input").value);
  });

  // What was just picked comes into sight, and the keyboard's place survives the button that it pressed.
  let picked = "";
  let pressed = null;
  document.addEventListener("click", ({ target, detail }) => (pressed = detail === 0 ? target.closest("#inspector *, #kept *, .pick") : null));
  addEventListener("shown", () => {
    const findings = document.querySelector(".findings");
    const link = new URLSearchParams(location.search);
    const now = ["point", "selected", "find"].map((key) => link.get(key)).join();
    const inspector = document.getElementById("inspector");
    if (now !== picked && now !== ",,") {
      findings.scrollTop = inspector.scrollTop = 0;
      // On a small screen the inspector would otherwise cover the plot's foot.
      if (getComputedStyle(inspector).position === "fixed") document.querySelector(".explore .canvas").scrollIntoView();
    }
    picked = now;
    if (pressed && !pressed.isConnected && document.activeElement === document.body) findings.focus({ preventScroll: true });
  });
}
