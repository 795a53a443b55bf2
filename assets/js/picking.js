// Clicks and lassos on the projection. The browser reports pixels, and the server finds the rows there.
{
  const root = document.documentElement;

  function setDrag(mode) {
    root.dataset.drag = mode;
    for (const button of document.querySelectorAll(".drags button")) button.setAttribute("aria-pressed", button.dataset.action === mode);
  }
  eigenlens.actions.pan = () => setDrag("pan");
  eigenlens.actions.lasso = () => setDrag("lasso");

  const isHeatmap = () => eigenlens.plots.meta("projection").lines !== undefined;
  const canPick = () => isHeatmap() || eigenlens.plots.meta("projection").table !== undefined;
  // A heatmap has nowhere to pan to until it is zoomed.
  const selects = () => (isHeatmap() ? !document.querySelector(".projection-plot.zoomed") : root.dataset.drag === "lasso");
  const lassoing = (event) => canPick() && (event.shiftKey || selects());

  function follow(down) {
    const hovered = eigenlens.pointer.row();
    const send = (name) => (gesture) =>
      eigenlens.session.command(name, { ...gesture, hovered, screen: eigenlens.plots.screen("projection"), frame: eigenlens.player.frame() });
    const band = isHeatmap();
    const [onClick, onOutline] = (band ? ["select_lines", "select_lines"] : ["open_point", "select_outline"]).map(send);
    eigenlens.followPress(down, { onClick, onOutline: lassoing(down) && onOutline, band, within: eigenlens.plots.area("projection") });
  }

  addEventListener("plotcreated", ({ detail: { id, graph } }) => {
    if (id !== "projection") return;
    setDrag(root.dataset.drag ?? "pan");
    graph.addEventListener("pointerdown", (event) => event.isPrimary && event.button === 0 && canPick() && follow(event), true);
    // Plotly must not pan or turn under a lasso.
    for (const type of ["mousedown", "mousemove", "touchstart", "touchmove"]) {
      const keep = (event) => {
        if (event.buttons === 0 || !lassoing(event)) return;
        event.stopPropagation();
        event.preventDefault();
      };
      graph.addEventListener(type, keep, { capture: true, passive: false });
    }
  });

  eigenlens.callbacks.nameGroup = () => eigenlens.session.command("name_group", document.getElementById("group-name").value);

  // What was just picked comes into sight.
  let picked = "";
  let shepard = false;
  let tab = null;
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
    // Under an open row, the tab that was just chosen would fill out of sight.
    if (link.get("explain") !== tab && [picked, ",,"].includes(now)) findings.scrollTop = inspector.offsetHeight;
    [picked, tab] = [now, link.get("explain")];
    // The Shepard diagram opens at the foot of the findings, which may be out of sight.
    if (link.has("quality.shepard") && !shepard) document.activeElement.closest(".quality")?.scrollIntoView({ block: "nearest" });
    shepard = link.has("quality.shepard");
  });
}
