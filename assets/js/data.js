// The Data view's table and its list of features. Both draw only what is in sight.
{
  const { createElement: h, createContext, useContext, useEffect, useMemo, useRef, useState } = React;
  const LINE = 26;
  const SPARE_LINES = 15;
  const Heads = createContext();

  // A choice overtakes the one before it, so each carries all those that the server has not shown yet.
  const unshown = new Map();
  const redraws = new Set();
  const redraw = () => redraws.forEach((each) => each({}));
  const forgetEdits = () => unshown.size && (unshown.clear(), redraw());

  async function editRoles(names, edit) {
    for (const name of names) unshown.set(name, edit);
    redraw();
    await eigenlens.session.command("roles", [...unshown]);
    if (document.documentElement.dataset.status === "error") forgetEdits();
  }

  function useEdits() {
    const [, mine] = useState();
    useEffect(() => (redraws.add(mine), () => redraws.delete(mine)), []);
  }

  addEventListener("shown", ({ detail }) => detail.status !== "running" && forgetEdits());

  function Histogram({ bars, spread }) {
    const tallest = Math.max(...bars);
    const bar = (count, key) => h("i", { key, style: { height: count ? `max(1px, ${(100 * count) / tallest}%)` : 0 } });
    return h("div", { className: "bars", role: "img", title: spread }, bars.map(bar));
  }

  function Head({ place, eGridHeader }) {
    const head = useContext(Heads)[place];
    useEdits();
    useEffect(() => eGridHeader.setAttribute("aria-sort", head.sorted));
    const onClick = () => eigenlens.url.change({ "data.sort": head.nextSort });
    const sort = { type: "button", className: `sort ${head.sorted}`, title: head.sortLabel, "aria-label": head.sortLabel, onClick };
    const title = h("button", sort, h("span", null, head.title));
    if (!head.role) return h("div", { className: "column-head" }, title);

    const waiting = unshown.get(head.name);
    const value = head.roles.some(([role]) => role === waiting) ? waiting : head.role;
    const onChange = ({ target }) => editRoles([head.name], target.value);
    return h(
      "div",
      { className: "column-head", "data-role": head.used ? head.role : "annotation" },
      title,
      h("p", null, h("span", null, head.type), h("span", { className: head.hasGaps ? "gaps" : null }, head.gaps)),
      h(Histogram, head),
      h("p", { className: "ends" }, head.ends.map((end, key) => h("span", { key }, end))),
      h("select", { value, onChange, "aria-label": head.roleLabel }, head.roles.map(([key, word]) => h("option", { key, value: key }, word))),
    );
  }

  function spell(value, { kind, decimals }) {
    if (value === null || value === undefined) return "";
    if (kind !== "number") return value;
    return decimals === null ? String(Number(value.toPrecision(7))) : value.toFixed(decimals);
  }

  // Tab goes through the heads' own controls and then leaves, instead of through every cell.
  const leftToBrowser = ({ event }) => event.key === "Tab" || event.target.matches("button, select");

  function leaveRows(event) {
    if (event.key !== "Tab" || !event.target.closest(".ag-row")) return;
    event.preventDefault();
    event.stopPropagation();
    const lastHead = [...event.currentTarget.querySelectorAll(".column-head :is(button, select)")].at(-1);
    (event.shiftKey ? lastHead : document.getElementById("data-report")).focus();
  }

  function columnOf(head, place, { heads, named, rows }) {
    // Chinese characters are twice as wide as small letters, and capitals and digits a quarter wider.
    const letters = head.title.replace(/[\u2e80-\uffef]/g, "..").length + head.title.replace(/[^A-Z\d]/g, "").length / 4;
    const minWidth = Math.min(210, Math.max(head.kind === "number" ? 118 : 146, 28 + Math.ceil(7 * letters)));
    const rowNames = { pinned: "left", width: named ? 124 : Math.max(68, 28 + 8 * String(rows).length) };
    return {
      colId: String(place),
      headerName: head.title,
      headerComponent: "Head",
      headerComponentParams: { place },
      valueGetter: ({ data }) => data?.[place],
      valueFormatter: ({ value }) => spell(value, head),
      cellClass: ({ value }) => [head.kind, value === null ? "gap" : "", place ? "" : "row-name"],
      suppressKeyboardEvent: leftToBrowser,
      suppressHeaderKeyboardEvent: leftToBrowser,
      sortable: false,
      suppressMovable: true,
      // Lines that were not split at all are row names, and get the whole width.
      ...(heads.length === 1 ? { flex: 1 } : place ? { flex: 1, initialWidth: minWidth, minWidth, maxWidth: 260 } : rowNames),
    };
  }

  window.dashAgGridComponentFunctions = { ...window.dashAgGridComponentFunctions, Head };

  eigenlens.DataTable = ({ heads, rows, link, named, label, words }) => {
    // Sorting keeps the grid, and with it the place that the user has scrolled to.
    const unsorted = new URLSearchParams(link);
    unsorted.delete("data.sort");
    const key = String(unsorted);
    const current = useRef({}).current;
    current.link = link;

    const fixed = useMemo(() => {
      async function load({ startRow, endRow, successCallback, failCallback, api }) {
        current.api = api;
        const answer = await eigenlens.session.post("api/rows", { search: current.link, start: startRow, stop: endRow });
        if (answer?.rows) return successCallback(answer.rows, rows);
        failCallback();
        eigenlens.session.say("error", answer?.problem ?? eigenlens.session.phrase("failed"));
      }
      current.api = null;
      return {
        rowModelType: "infinite",
        columnDefs: heads.map((head, place) => columnOf(head, place, { heads, named, rows })),
        setProps: ({ getRowsRequest }) => getRowsRequest && load(getRowsRequest),
        dashGridOptions: {
          rowHeight: LINE,
          headerHeight: 128,
          infiniteInitialRowCount: rows,
          maxBlocksInCache: 10,
          blockLoadDebounceMillis: rows > 1000 ? 40 : 0,
          enableCellTextSelection: true,
          ensureDomOrder: true,
          animateRows: false,
          localeText: words,
        },
        className: "data-grid",
        style: { height: "100%" },
      };
    }, [key]);

    useEffect(() => {
      current.api?.ensureIndexVisible(0);
      current.api?.purgeInfiniteCache();
    }, [link]);
    const grid = h(dash_ag_grid.AgGrid, { key, ...fixed });
    return h("div", { role: "region", "aria-label": label, onKeyDownCapture: leaveRows }, h(Heads.Provider, { value: heads }, grid));
  };

  eigenlens.FeatureList = ({ names, titles, ticks, tags, words, label }) => {
    const [top, setTop] = useState(0);
    const [anchor, list] = [useRef(), useRef()];
    useEdits();
    useEffect(() => void (list.current.scrollTop = 0), [names[0], names.length]);

    function toggle(place, checked, shiftKey) {
      if (ticks[place] === "-") return;
      const from = shiftKey ? names.indexOf(anchor.current) : -1;
      const [first, last] = from < 0 ? [place, place] : [Math.min(from, place), Math.max(from, place)];
      anchor.current = names[place];
      editRoles(names.slice(first, last + 1).filter((_, at) => ticks[first + at] !== "-"), checked ? "feature" : "off");
    }

    const start = Math.max(0, Math.floor(top / LINE) - SPARE_LINES);
    const lines = names.slice(start, start + Math.ceil(innerHeight / LINE) + 2 * SPARE_LINES).map((name, at) => {
      const place = start + at;
      const title = titles?.[place] ?? name;
      const checked = unshown.has(name) ? ["feature", "keep"].includes(unshown.get(name)) : ticks[place] === "1";
      const box = { type: "checkbox", checked, disabled: ticks[place] === "-", "aria-label": title, readOnly: true };
      // The line takes the click itself: Firefox's labels ignore one made with Shift.
      const onClick = ({ shiftKey }) => toggle(place, !checked, shiftKey);
      const line = { key: name, title, onClick, style: { top: place * LINE, height: LINE } };
      return h("div", line, h("input", box), h("span", null, title), h("small", null, words[tags[place]]));
    });
    const onScroll = ({ target }) => setTop(target.scrollTop);
    return h("div", { ref: list, className: "checklist", role: "group", "aria-label": label, onScroll }, h("div", { style: { height: names.length * LINE } }, lines));
  };
}
