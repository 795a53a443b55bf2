// The Dash component for native inputs and selects. The browser owns a field's value while it is being
// edited; after each reply, `restoreFields` puts back what the server says.
{
  const { createElement, useLayoutEffect, useRef, useState, Fragment } = React;
  const MOST_OPTIONS = 300;
  const restorers = new Set();

  eigenlens.restoreFields = () => restorers.forEach((restore) => restore());

  function restore(element, { kind, name, value, checked, stops }) {
    if (!name || element.editing) return;
    if (kind === "radio" || kind === "checkbox") element.checked = checked;
    else element.value = value;
    if (stops) eigenlens.showSlider(element, stops[value]);
  }

  eigenlens.showSlider = (slider, spoken) => {
    slider.style.setProperty("--filled", `${(100 * slider.value) / (slider.max || 1)}%`);
    slider.setAttribute("aria-valuetext", spoken);
  };

  eigenlens.Field = (props) => {
    const { kind, value, checked, stops, options, setProps, dashRenderType, ...attributes } = props;
    const ref = useRef();
    const [typed, setTyped] = useState("");
    useLayoutEffect(() => {
      const mine = () => restore(ref.current, props);
      ref.current.stops = stops;
      mine();
      restorers.add(mine);
      return () => restorers.delete(mine);
    }, [props]);

    const option = ([key, label]) => createElement("option", { key, value: key }, label);
    if (kind !== "select") {
      const own = { radio: { value }, range: { min: 0, max: stops && stops.length - 1 }, text: { autoComplete: "off" } };
      return createElement("input", { ref, type: kind, ...attributes, ...own[kind] });
    }
    if (options.length <= MOST_OPTIONS) return createElement("select", { ref, ...attributes }, options.map(option));

    // Too many for a menu, so the user types and the browser suggests.
    const list = `${props.name}-suggestions-${options.length}`;
    const matches = options.filter(([key]) => key.toLowerCase().includes(typed)).slice(0, MOST_OPTIONS);
    const onInput = (event) => setTyped(event.target.value.toLowerCase());
    // The browser suggests only what matches the box, so a click empties it to show every choice.
    const onPointerDown = ({ target }) => {
      if (target.editing) return;
      Object.assign(target, { editing: true, value: "" });
      setTyped("");
    };
    const onBlur = ({ target }) => target.value || (target.value = value);
    const placeholder = options.find(([key]) => key === value)?.[1];
    const onFocus = ({ target }) => target.select();
    return createElement(
      Fragment,
      null,
      createElement("input", { ref, type: "text", list, placeholder, onInput, onPointerDown, onFocus, onBlur, ...attributes }),
      createElement("datalist", { id: list }, matches.map(option)),
    );
  };
}
