// Clicks and lassos on the small chart of T² against Q. It goes by the link that shows it enlarged.
addEventListener("pointerdown", (down) => {
  const id = "limits-chart";
  if (!down.isPrimary || down.button !== 0 || !down.target.closest?.(`#${id} .js-plotly-plot`)) return;
  const link = eigenlens.url.with({ show: "outliers", x: null, y: null, z: null });
  const send = (name) => (gesture) => eigenlens.session.command(name, { ...gesture, link, screen: eigenlens.plots.screen(id) });
  eigenlens.followPress(down, { onClick: send("open_in_panel"), onOutline: send("select_in_panel"), within: eigenlens.plots.area(id) });
}, true);
