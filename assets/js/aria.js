// dcc's controls take no ARIA attributes, and call every group of inputs a list box. This puts both right.
{
  const set = (element, name, value) => element.getAttribute(name) === value || element.setAttribute(name, value);

  // Outside a dropdown, the inputs speak for themselves.
  function unwrap(list, role) {
    if (role) set(list, "role", role);
    else list.removeAttribute("role");
    for (const label of list.children) for (const name of ["role", "aria-selected"]) label.removeAttribute(name);
  }

  // dcc puts the keyboard on an input within each option, which screen readers cannot reach.
  function takeKeyboard(option) {
    const input = option.querySelector("input");
    const chooses = ({ target, key }) => target === option && ["Enter", " "].includes(key);
    Object.assign(input, { hidden: true, focus: () => option.focus() });
    option.tabIndex = -1;
    option.addEventListener("keydown", (event) => chooses(event) && event.preventDefault());
    option.addEventListener("keyup", (event) => chooses(event) && input.dispatchEvent(new KeyboardEvent("keyup", { key: "Enter", bubbles: true })));
  }

  function describe(wrapper) {
    const attributes = JSON.parse(wrapper.dataset.aria);
    const control = wrapper.querySelector(".dash-dropdown, .dash-radioitems, [role=slider], input:not([aria-hidden])");
    if (!control) return;
    if (control.matches(".dash-dropdown")) {
      control.removeAttribute("aria-labelledby");
      Object.assign(attributes, { role: "combobox", tabindex: "0" });
      for (const each of wrapper.querySelectorAll("[role=dialog], [role=listbox]")) set(each, "aria-label", attributes["aria-label"]);
      wrapper.querySelectorAll("[role=option]:not([tabindex])").forEach(takeKeyboard);
    } else if (control.matches("[role=slider]")) {
      attributes["aria-valuetext"] = wrapper.dataset.stops.split(" ")[control.getAttribute("aria-valuenow")];
    } else if (control.matches(".dash-radioitems")) unwrap(control, "radiogroup");
    else if (control.type === "checkbox") unwrap(control.closest(".dash-options-list"));
    if (!attributes["aria-invalid"]) control.removeAttribute("aria-invalid");
    for (const [name, value] of Object.entries(attributes)) set(control, name, value);
  }

  // A control that Dash draws anew would drop the keyboard's place, which then goes to what stands there now.
  let focused = null;
  document.addEventListener("focusin", ({ target }) => {
    focused = { target, path: [] };
    for (let each = target; each.parentElement; each = each.parentElement) {
      focused.path.push([each.parentElement, [...each.parentElement.children].indexOf(each)]);
    }
  });

  function keepFocus() {
    if (!focused || focused.target.isConnected || document.activeElement !== document.body) return;
    const { target, path } = focused;
    focused = null;
    const last = path.findIndex(([parent]) => parent.isConnected);
    const now = path.slice(0, last + 1).reduceRight((element, [, place]) => element?.children[place], path[last][0]);
    // Never onto another button, which a second press of Enter would set off.
    const same = now?.tagName === target.tagName && now.textContent === target.textContent && now.ariaLabel === target.ariaLabel;
    (same ? now : path[last][0].closest("[tabindex]"))?.focus({ preventScroll: true });
  }

  new MutationObserver((changes) => {
    if (changes.every(({ target }) => target.closest(".js-plotly-plot, .ag-root-wrapper, #player, #card"))) return;
    document.querySelectorAll("[data-aria]").forEach(describe);
    keepFocus();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-selected", "aria-valuenow", "data-aria", "data-stops"] });
}
