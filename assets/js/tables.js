// What the grids' column definitions call, since AG Grid formats its cells in the browser.
window.dashAgGridFunctions = {
  ...window.dashAgGridFunctions,
  bySize: (first, second) => Math.abs(first) - Math.abs(second),
  redrawRows: (grid) => grid.redrawRows(),
  openMarker: ({ data, column, event }) => column.colId === "name" && (event.key ?? "Enter") === "Enter" && eigenlens.url.change(data.changes),
  markerHeat: (effect) => dashAgGridFunctions.heat(Math.min(Math.max(effect, -4), 4), 4, 0),
  markerNumber(value, field, isShare) {
    if (value === null) return "";
    if (field === "effect") return (value < 0 ? "−" : "+") + (Math.abs(value) < 1e300 ? Math.abs(value).toFixed(2) : "∞");
    if (field === "enrichment") return `${value.toFixed(2)}×`;
    return isShare ? `${(100 * value).toFixed(1)}%` : Math.abs(value) >= 1e4 ? value.toFixed(0) : String(Number(value.toPrecision(4)));
  },
  heat(value, largest, hideBelow) {
    const strength = Math.abs(value) < hideBelow ? 0 : Math.round((50 * Math.abs(value)) / largest);
    return { background: `color-mix(in srgb, var(${value > 0 ? "--positive" : "--negative"}) ${strength}%, transparent)` };
  },
  cellNumber(value, largest, hideBelow, isShare) {
    if (value === null || Math.abs(value) < hideBelow) return "";
    if (isShare) return `${(100 * value).toFixed(1)}%`;
    return largest > 0.05 && largest < 1e4 ? value.toFixed(3).replace("-0.000", "0.000") : value.toPrecision(3);
  },
};
