// What the grids of rows draw and call: the Data view's table and its list of features, and the table under the plot.
{
  const { createElement: h, useSyncExternalStore } = React;

  // A choice overtakes the one before it, so each carries all those that the server has not shown yet.
  let unshown = [];
  let anchor = null; // the line that was ticked last
  const redraws = new Set();
  const subscribe = (redraw) => (redraws.add(redraw), () => redraws.delete(redraw));
  const keep = (edits) => ((unshown = edits), redraws.forEach((redraw) => redraw()));

  function editRoles(one, other, edit) {
    keep([...unshown, { one, other, edit }]);
    eigenlens.session.command("roles", unshown.map(({ one, other, edit }) => [one.name, other.name, edit]));
  }

  const useUnshown = (place) =>
    useSyncExternalStore(subscribe, () => unshown.findLast(({ one, other }) => (one.place - place) * (other.place - place) <= 0)?.edit);

  // However the choice ends: drawn, refused or unanswered.
  new MutationObserver(() => document.documentElement.dataset.status !== "running" && keep([])).observe(document.documentElement, {
    attributeFilter: ["data-status"],
  });

  function Histogram({ bars, spread }) {
    const tallest = Math.max(...bars);
    const bar = (count, key) => h("i", { key, style: { height: count ? `max(1px, ${(100 * count) / tallest}%)` : 0 } });
    return h("div", { className: "bars", role: "img", title: spread }, bars.map(bar));
  }

  const options = (pairs) => pairs.map(([key, word]) => h("option", { key, value: key }, word));

  function ColumnHead(head) {
    const waiting = useUnshown(head.place);
    const sort = { type: "button", className: "sort", title: head.sortLabel, "aria-label": head.sortLabel, onClick: () => head.progressSort() };
    const title = h("button", sort, h("span", null, head.displayName));
    if (!head.role) return h("div", { className: "column-head" }, title);

    const value = head.roles.some(([role]) => role === waiting) ? waiting : head.role;
    const onChange = ({ target }) => editRoles(head, head, target.value);
    const retype = ({ target }) => eigenlens.session.command("type", [head.name, target.value]);
    const types = { className: "type", value: head.type, onChange: retype, "aria-label": head.typeLabel, title: head.typeLabel };
    return h(
      "div",
      { className: "column-head", "data-role": head.used ? head.role : "annotation" },
      title,
      h("p", null, h("select", types, options(head.types)), h("span", { className: head.hasGaps ? "gaps" : null }, head.gaps)),
      h(Histogram, head),
      h("p", { className: "ends" }, head.ends.map((end, key) => h("span", { key }, end))),
      h("select", { value, onChange, className: "role", "aria-label": head.roleLabel }, options(head.roles)),
    );
  }

  function FeatureLine({ data, node: { rowIndex: place }, api, ticks, tags, words }) {
    const waiting = useUnshown(place);
    if (!data) return null;
    const disabled = ticks[place] === "-";
    const checked = waiting && !disabled ? ["feature", "keep"].includes(waiting) : ticks[place] === "1";
    // The line takes the click itself: Firefox's labels ignore one made with Shift.
    function onClick({ shiftKey }) {
      if (disabled) return;
      const line = { name: data.name, place, api };
      editRoles(shiftKey && anchor?.api === api ? anchor : line, line, checked ? "off" : "feature");
      anchor = line;
    }
    const box = h("input", { type: "checkbox", checked, disabled, "aria-label": data.title, readOnly: true, tabIndex: -1 });
    return h("div", { className: "feature-line", title: data.title, onClick }, box, h("span", null, data.title), h("small", null, words[tags[place]]));
  }

  window.dashAgGridComponentFunctions = { ...window.dashAgGridComponentFunctions, ColumnHead, FeatureLine };
  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    spell(value, decimals) {
      if (value == null) return "";
      if (decimals !== null) return value.toFixed(decimals);
      return String(Math.abs(value) >= 1e7 ? Math.round(value) : Number(value.toPrecision(7)));
    },
    isRow: (cells, number) => cells?.at(-1) === number,
    openRow({ data, event: { key = "Enter" } }) {
      if (data && key === "Enter") eigenlens.url.change({ point: String(data.at(-1)) });
    },
    refreshCells: (grid) => grid.refreshCells({ force: true }),
    // Tab goes through the heads' own controls.
    leftToBrowser: ({ key, target }) => key === "Tab" || target.matches("button, select"),
    tickOnSpace(event) {
      if (event.key !== " " || !event.target.matches(".ag-cell")) return false;
      event.preventDefault();
      event.target.querySelector(".feature-line")?.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: event.shiftKey }));
      return true;
    },
    writeSort({ api, source }, key) {
      if (source !== "uiColumnSorted") return;
      const sorted = api.getColumnState().find(({ sort }) => sort);
      eigenlens.url.change({ [key]: sorted ? (sorted.sort === "asc" ? "up" : "down") + sorted.colId : null });
    },
  };

  eigenlens.actions.closeMenu = (button) => {
    button.closest(".menu").open = false;
    button.closest(".menu").firstElementChild.focus();
  };

  // Tab leaves a grid's rows at once. The arrows move among them.
  function leaveRows(event) {
    const grid = event.key === "Tab" && event.target.closest(".ag-row")?.closest("#data-table, .checklist");
    if (!grid) return;
    event.preventDefault();
    event.stopPropagation();
    const [before, after] = grid.id ? [".column-head :is(button, select)", "#data-report"] : ["#data-search :is(input, button)", ".checklist + * button"];
    [...document.querySelectorAll(event.shiftKey ? before : after)].at(-1).focus();
  }
  document.addEventListener("keydown", leaveRows, true);

  // A grid would wait for its rows for ever, so the next reply brings a new one.
  addEventListener("failure", ({ detail: { output, problem } }) => {
    if (!output.includes("getRowsResponse")) return;
    for (const pane of ["data-table", "data-picker", "rows"]) dash_clientside.set_props(pane, { children: null });
    eigenlens.session.touch(document.getElementById("rows"));
    if (problem) eigenlens.session.say("error", problem);
    else eigenlens.session.refresh();
  });
}
