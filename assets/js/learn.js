// The Learn view: typeset maths, and the presenter's keys.
{
  const PRESENT = "learn.present";
  const TURNS = { ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back" };
  const root = document.documentElement;
  const words = () => document.querySelector(".learn .words");
  const inStep = () => Boolean(document.querySelector("#app[data-view=learn][data-learn=step]"));
  const presenting = () => inStep() && document.getElementById("app").dataset.present === "true";

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!inStep() || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (key === "Escape" && presenting()) return eigenlens.actions.present();
    // A clicker turns the page even while a control has the focus; the arrows then belong to the control.
    if (!TURNS[key] || (key.startsWith("Arrow") && target.closest("[data-aria]"))) return;
    event.preventDefault();
    event.stopPropagation(); // a slider would take the key for a long step
    // Or quick presses would turn to the same step.
    eigenlens.session.whenCurrent(() => {
      // Or the key would light up whatever was last clicked, for the rest of the lecture.
      if (document.activeElement.closest(presenting() ? ".learn" : "#lesson-controls")) document.activeElement.blur();
      document.querySelector(`#lesson-turn .${TURNS[key]}`)?.click();
    });
  }, true);

  eigenlens.actions.present = () => {
    const starting = !presenting();
    eigenlens.url.change({ [PRESENT]: starting ? "true" : null });
    if (starting) root.requestFullscreen?.().catch(() => {}); // a frame may forbid it
  };
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement && presenting()) eigenlens.url.change({ [PRESENT]: null });
  });
  addEventListener("shown", () => {
    if (document.fullscreenElement === root && !location.search.includes(PRESENT)) document.exitFullscreen();
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("#lesson-turn .pill, .covers a")) [window, words()].forEach((each) => each.scrollTo(0, 0));
    // The chosen answer is about to go, and would take the keyboard's place with it.
    if (target.closest("a.answer, .covers a")) words().focus({ preventScroll: true });
  });
}
