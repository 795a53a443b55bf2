// The callback by which every control writes the URL, and what dcc's sliders and boxes leave to the page.
{
  const LONGEST_WAIT_MS = 250;
  const edited = new Set(); // the ids of boxes
  let liveKey = null; // the search box that wrote last, whose next words take the same place in the history

  function valueOf(id, value) {
    if (id.control === "switch") return String(value.length > 0);
    if (id.control === "slider") return sliderOf(id).dataset.stops.split(" ")[value];
    if (id.control === "search") return value || null;
    // An emptied box goes back to its default.
    return id.control === "box" ? value.trim() || null : value;
  }

  const elementOf = (id) => document.getElementById(dash_component_api.stringifyId(id));
  const sliderOf = (id) => elementOf(id).closest(".slider");

  eigenlens.callbacks.write = () => {
    for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
      const id = JSON.parse(prop_id.slice(0, prop_id.lastIndexOf(".")));
      eigenlens.session.touch(elementOf(id));
      if (id.command) eigenlens.session.command(id.command, JSON.parse(id.detail));
      else if (id.button) eigenlens.url.change(JSON.parse(id.button));
      else if (value !== null && value !== undefined) set(id, valueOf(id, value));
      liveKey = id.control === "search" ? id.key : null;
    }
  };

  function set(id, value) {
    // A box that is left just as a reply changes it would enter its old words.
    if (id.control === "box" && !edited.delete(dash_component_api.stringifyId(id))) return;
    const changes = { ...JSON.parse(id.also), ...JSON.parse(id.options)[value], [id.key]: value };
    if (id.control === "slider") showInBox(sliderOf(id), value);
    if (drag && id.control === "slider") preview(changes);
    else eigenlens.url.change(changes, { typed: id.control === "box" ? [id.key] : [], replace: id.key === liveKey });
  }

  function showInBox(slider, value) {
    const box = slider.nextElementSibling?.querySelector("input");
    if (box) box.value = value;
  }

  // A drag is previewed, and written once at its end: Safari throws after 100 writes to the history.
  // Dash drops the reply to an older request, so each move waits for the last one's picture, unless that is slow.
  let drag = null;

  function preview(changes) {
    drag.changes = drag.unshown = changes;
    if (!drag.waiting) showNextMove();
  }

  function showNextMove() {
    if (!drag) return;
    clearTimeout(drag.waiting);
    drag.waiting = drag.unshown && setTimeout(showNextMove, LONGEST_WAIT_MS);
    if (drag.unshown) eigenlens.session.refresh({ preview: eigenlens.url.with(drag.unshown), typed: [], dragging: true });
    drag.unshown = null;
  }

  function endDrag() {
    if (!drag) return;
    const { changes, waiting } = drag;
    clearTimeout(waiting);
    drag = null;
    if (changes) eigenlens.url.change(changes);
    else eigenlens.session.expectChange();
  }

  const listen = (type, listener) => document.addEventListener(type, listener, true);
  listen("pointerdown", ({ target }) => target.closest(".slider") && (drag = {}));
  listen("keydown", ({ target, repeat }) => target.closest(".slider") && (repeat ? (drag ??= {}) : eigenlens.session.expectChange()));
  for (const type of ["pointerup", "pointercancel"]) listen(type, endDrag);
  listen("keyup", ({ target }) => target.closest(".slider") && endDrag());
  addEventListener("shown", showNextMove);

  listen("change", ({ target }) => target.closest("[data-aria]") && eigenlens.session.expectChange());
  listen("input", ({ target }) => target.closest(".search") && eigenlens.session.expectChange());

  // Words that are typed and not yet entered outlast a reply, and go with Back.
  let draft = null;

  function type(box, words) {
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, words); // past React's guard
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  listen("beforeinput", ({ target, inputType }) => {
    // Enter counts as input too, but it ends a draft.
    if (target.closest(".box") && inputType !== "insertLineBreak") draft ??= { box: target, before: target.value, words: target.value };
  });
  listen("input", ({ target }) => {
    if (target.closest(".box")) edited.add(target.id);
    if (target === draft?.box) draft.words = target.value;
  });
  for (const name of ["focusout", "keydown"]) {
    listen(name, ({ key }) => {
      if (!draft || (key && key !== "Enter")) return;
      if (draft.words !== draft.before) eigenlens.session.expectChange();
      draft = null;
    });
  }
  addEventListener("shown", () => draft && draft.box.value !== draft.words && type(draft.box, draft.words));
  addEventListener("popstate", () => {
    if (draft) type(draft.box, draft.before);
    draft = null;
  });

  eigenlens.actions.reveal = ({ dataset: { what } }) => {
    const shown = document.documentElement.toggleAttribute(`data-${what}`);
    for (const button of document.querySelectorAll(`[data-what=${what}]`)) button.ariaExpanded = shown;
  };

  function closeMenus(except) {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
  }

  listen("keydown", ({ key, target }) => {
    if (key !== "Escape" || target.closest(".dash-dropdown-content")) return;
    target.closest(".menu")?.firstElementChild.focus();
    closeMenus();
  });

  listen("click", ({ target }) => {
    // These menus close on a choice, and hand the keyboard's place back to their button.
    const done = target.closest(":is(.more-datasets, .more-methods, .lesson-data) .popover :is(a[href], button)");
    done?.closest(".menu").firstElementChild.focus();
    closeMenus(done ? null : target.closest(".menu"));
    if (target.closest("button[id^='{']:not(.dash-dropdown)")) eigenlens.session.expectChange();
    // Browsers allow the clipboard, the file chooser and the full screen only within the click itself.
    const button = target.closest("[data-action]");
    if (button) eigenlens.actions[button.dataset.action](button);
  });
}
