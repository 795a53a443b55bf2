// Clicks and lassos on the projection. The browser reports pixels, and the server finds the rows there.
{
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
    const hovered = eigenlens.pointer.row();
    const send = (name) => (gesture) =>
      eigenlens.command(name, { ...gesture, hovered, screen: eigenlens.plots.screen(graph), frame: eigenlens.player.frame() });
    eigenlens.followPress(down, { onClick: send("open_point"), onOutline: lassoing(graph, down) && send("select_outline") });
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

  // The Shepard diagram opens at the foot of the findings, which may be out of sight.
  addEventListener("plotcreated", ({ detail: { id } }) => {
    if (id === "shepard") document.activeElement.closest(".quality")?.scrollIntoView({ block: "nearest" });
  });
}
