// Turns what the user does to a control into a change of the link.
{
  const LONGEST_WAIT_MS = 250;
  const TYPING_PAUSE_MS = 150;
  const cleared = (eigenlens.cleared = (control) =>
    Object.fromEntries((control.dataset.clears || "").split(" ").map((key) => [key, null])));

  function valueOf(control) {
    if (control.type === "checkbox") return String(control.checked);
    if (control.stops) return control.stops[control.value];
    // An emptied box goes back to its default.
    return control.type === "text" ? control.value.trim() || null : control.value;
  }

  const commit = (control, how) => eigenlens.change({ ...cleared(control), [control.name]: valueOf(control) }, how);

  // A new choice drops the reply to the last, so a steady drag would show nothing until it stopped.
  // Each move therefore waits for the last one's picture, unless that is slow to come.
  let awaited = null;
  let nextMove = null;

  function move(slider) {
    // One drag is one step of the history.
    const replace = slider.editing;
    nextMove = () => {
      commit(slider, { replace });
      awaited = setTimeout(goOn, LONGEST_WAIT_MS);
    };
    if (!awaited) goOn();
  }

  function goOn() {
    const waiting = nextMove;
    forgetMoves();
    waiting?.();
  }

  function forgetMoves() {
    clearTimeout(awaited);
    awaited = nextMove = null;
  }

  addEventListener("choice", forgetMoves);
  addEventListener("shown", () => queueMicrotask(goOn));

  document.addEventListener("input", ({ target }) => {
    if (!target.name || !["text", "range"].includes(target.type)) return;
    if (target.stops) {
      eigenlens.showSlider(target, valueOf(target));
      target.nextElementSibling.value = valueOf(target);
      move(target);
    }
    if (target.dataset.live) commit(target, { replace: true, delay: TYPING_PAUSE_MS });
    target.editing = true;
  });

  document.addEventListener("change", ({ target }) => {
    target.editing = false;
    if (target.stops && nextMove) goOn();
    if (target.name && !target.stops && target.closest(".app") && "clears" in target.dataset) commit(target);
  });

  document.addEventListener("submit", (event) => {
    const name = event.target.dataset.submit;
    if (!name) return;
    event.preventDefault();
    eigenlens.command(name, event.target.querySelector("input").value);
  });

  document.addEventListener("focusout", ({ target }) => (target.editing = false));

  function closeMenus(except) {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
  }

  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest(".menu")?.firstElementChild.focus();
    closeMenus();
  });

  document.addEventListener("click", (event) => {
    closeMenus(event.target.closest(".menu"));
    const control = event.target.closest("button[data-clears], [data-action], [data-command], a[href^='?']");
    if (!control) return;
    if (control.dataset.command) return eigenlens.command(control.dataset.command, JSON.parse(control.dataset.detail));
    if (control.dataset.action) return eigenlens.actions[control.dataset.action](control);
    if (control.tagName === "BUTTON") {
      return eigenlens.change({ ...cleared(control), ...(control.name && { [control.name]: control.value }) });
    }
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    eigenlens.visit(control.search);
  });
}
