// A press on a plot, followed until it ends as a click or as an outline. Both are in the window's pixels.
{
  const CLICK_PIXELS = { mouse: 4, pen: 6, touch: 10 };
  const CORNER_PIXELS = 3;

  eigenlens.svg = (name, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  };

  // Without `onOutline` a drag is left to the plot. An outline stays `within` that rectangle, since no point shows outside it.
  // A `band` is an outline of its whole width.
  eigenlens.followPress = (down, { onClick, onOutline, within, band }) => {
    const gesture = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: gesture.signal });
    const sheet = eigenlens.svg("svg", { class: "lasso-sheet" });
    const loop = sheet.appendChild(eigenlens.svg("polygon", {}));
    const from = ([x, y], event) => Math.hypot(event.clientX - x, event.clientY - y);
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const { left, right, top, bottom } = within;
    const inside = ({ clientX, clientY }) => [clamp(clientX, left, right), clamp(clientY, top, bottom)];
    const [at, outline] = [[down.clientX, down.clientY], [inside(down)]];
    let dragged = false;

    function end() {
      gesture.abort();
      sheet.remove();
    }

    listen("pointermove", (event) => {
      dragged ||= from(at, event) > (CLICK_PIXELS[event.pointerType] ?? CLICK_PIXELS.mouse);
      if (!onOutline || !dragged || from(outline.at(-1), event) < CORNER_PIXELS) return;
      const [start, stop] = [inside(down)[1], inside(event)[1]];
      if (band) outline.splice(0, 4, [left, start], [right, start], [right, stop], [left, stop]);
      else outline.push(inside(event));
      loop.setAttribute("points", outline.join(" "));
      if (!sheet.isConnected) document.body.append(sheet);
    });
    listen("pointerup", (event) => {
      end();
      if (!dragged) onClick?.({ at, finger: event.pointerType === "touch", add: event.ctrlKey || event.metaKey });
      else if (outline.length > 2) onOutline({ outline, add: event.ctrlKey || event.metaKey });
    });
    listen("pointercancel", end);
    listen("pointerdown", ({ isPrimary }) => isPrimary || end());
    listen("keydown", ({ key }) => key === "Escape" && end());
  };
}
