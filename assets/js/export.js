// Downloads. Each is fetched first, so that a failure is a message on the page and never a broken file.
{
  const menu = () => document.querySelector(".menu.export");
  const news = () => document.getElementById("export-news");
  const inSight = (id) => document.getElementById(id).offsetWidth && eigenlens.plots.figure(id).data.length;
  class Refusal extends Error {}

  function tell(words, failed = false) {
    news().textContent = words;
    news().classList.toggle("failed", failed);
  }

  async function ask(address, options) {
    const response = await fetch(address, options);
    if (response.ok) return response;
    throw new Refusal((await response.json()).problem);
  }

  // `make` gives the file's name, its content, and whatever its user should know.
  async function download(control, make) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    tell(news().dataset.working);
    try {
      const { name, blob, notes } = await make();
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      tell(notes);
    } catch (error) {
      tell((error instanceof Refusal && error.message) || news().dataset.failed, true);
    }
    control.ariaBusy = null;
    if (news().textContent) menu().open = true;
  }

  async function fetchFile(address) {
    const response = await ask(address);
    const about = JSON.parse(response.headers.get("Eigenlens-Export"));
    return { ...about, blob: await response.blob() };
  }

  eigenlens.actions.download = (button) => download(button, () => fetchFile(`api/export/${button.dataset.file}${location.search}`));

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='api/export/']");
    if (!link) return;
    event.preventDefault();
    download(link, () => fetchFile(link.href));
  });

  async function drawImage(asked) {
    const response = await ask("api/export/figure", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(asked),
    });
    const { kind } = asked;
    const { figure, size, content, ...about } = await response.json();
    const image = content ?? await Plotly.toImage(figure, { format: kind, imageDataOnly: true, ...size });
    if (!image || image.startsWith("data:")) throw new Refusal(news().dataset.undrawn);
    const bytes = kind === "svg" ? image : Uint8Array.from(atob(image), (letter) => letter.charCodeAt(0));
    return { ...about, blob: new Blob([bytes], { type: { svg: "image/svg+xml", png: "image/png", pdf: "application/pdf" }[kind] }) };
  }

  eigenlens.callbacks.downloadImage = (_, id, width, height) => {
    const button = dash_clientside.callback_context.triggered_id;
    // Where tables take the projection's place, the server draws it.
    const figure = inSight(id) ? eigenlens.plots.asShown(id) : null;
    const asked = { link: location.search, id, kind: button.image, figure, width, height };
    download(document.getElementById(dash_component_api.stringifyId(button)), () => drawImage(asked));
  };

  eigenlens.callbacks.offerFigures = (_, byView, chosen, view) => {
    tell("");
    const offered = Object.entries(byView[view] ?? {}).filter(([id], at) => !at || inSight(id));
    // The main pane's figure goes by the name of what it shows.
    const shown = inSight("projection") && document.querySelector("#toolbar > .radios label:has(:checked)")?.innerText;
    return [offered.map(([value, label]) => ({ value, label: (value === "projection" && shown) || label })), (offered.find(([id]) => id === chosen) ?? offered[0])?.[0] ?? null];
  };
}
