// Menus of many names. dcc indexes every part of every option, which takes seconds for a table of genes.
// So it gets a few, and those that a search finds take their place, the closest first.
{
  function closest(options, words, most) {
    const terms = words.split(/\s+/);
    const found = [[], [], []];
    for (const option of options) {
      const name = option.label.toLowerCase();
      if (terms.every((term) => name.includes(term))) found[name === words ? 0 : name.startsWith(words) ? 1 : 2].push(option);
    }
    return found.flat().slice(0, most);
  }

  function offer(menu, words) {
    const { id } = menu.querySelector(".dash-dropdown");
    const key = id.startsWith("{") ? JSON.parse(id) : id;
    const { options: shown, value, search_value } = dash_component_api.getLayout(key).props;
    const typed = words ?? search_value ?? "";
    const all = JSON.parse(menu.dataset.options).map(([value, label = value]) => ({ value, label }));
    const options = closest(all, typed.trim().toLowerCase(), Number(menu.dataset.most));
    // Without its option, dcc would drop the value.
    if (!options.some((each) => each.value === value)) options[typed ? "push" : "unshift"](...all.filter((each) => each.value === value));
    if (options.length !== shown.length || options.some((each, at) => each.value !== shown[at].value)) dash_clientside.set_props(key, { options });
  }

  document.addEventListener("input", ({ target }) => {
    const menu = target.matches(".dash-dropdown-search") && target.closest(".select[data-options]");
    if (menu) offer(menu, target.value);
  });

  for (const type of ["click", "keyup"]) {
    document.addEventListener(type, ({ target }) => {
      const menu = target.closest?.(".select[data-options]");
      if (menu) setTimeout(() => menu.isConnected && offer(menu));
    }, true);
  }

  // Enter takes the first option that is drawn, so it waits for the list to catch up with the letters.
  document.addEventListener("keyup", (event) => {
    const { target, key, isTrusted } = event;
    if (key !== "Enter" || !isTrusted || !target.matches(".dash-dropdown-search")) return;
    event.stopPropagation();
    requestAnimationFrame(() => setTimeout(() => target.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true })), 50));
  }, true);

  // An open menu has the keyboard on its chosen option, where letters would be lost.
  document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    const writes = (key?.length === 1 && key !== " ") || key === "Process";
    if (writes && !ctrlKey && !metaKey) target.closest?.(".dash-dropdown-content")?.querySelector(".dash-dropdown-search")?.focus();
  }, true);
}
