// Downloads. Each is fetched first, so that a failure is a message on the page and never a broken file.
{
  const menu = () => document.querySelector(".menu.export");
  const news = () => document.getElementById("export-news");
  const inSight = (graph) => graph.offsetWidth && eigenlens.plots.figure(graph.id).data.length;
  const valueOf = (id) => dash_component_api.getLayout(id).props.value;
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

  // The titles of a grid's cards, and how many stand side by side.
  function cardsOf(id) {
    const cards = [...document.getElementById(id).closest(".plot").parentElement.querySelectorAll(".panel:has(.area)")];
    const words = (parts) => [...parts].flatMap((part) => (part.firstElementChild ? words(part.childNodes) : part.textContent.trim() || []));
    const texts = (card) => {
      const title = card.querySelector(".head b");
      const rest = card.querySelectorAll(".head > :not(.first), .first .score, .refused > span");
      return [words([title]).join("  "), ...words(rest)];
    };
    const columns = new Set(cards.map((card) => Math.round(card.getBoundingClientRect().left))).size;
    return { titles: cards.map(texts), columns };
  }

  async function drawImage(kind) {
    const id = valueOf("export-figure");
    const sides = ["width", "height"].map((side) => [side, document.getElementById(`export-${side}`).value]);
    const shown = inSight(document.getElementById(id)) ? { figure: eigenlens.plots.asShown(id), ...cardsOf(id) } : { figure: null, titles: [] };
    const asked = { link: location.search, id, kind, ...shown, ...Object.fromEntries(sides) };
    const response = await ask("api/export/figure", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(asked),
    });
    const { figure, size, ...about } = await response.json();
    const image = await Plotly.toImage(figure, { format: kind, imageDataOnly: true, ...size });
    if (!image || image.startsWith("data:")) throw new Refusal(news().dataset.undrawn);
    const content = kind === "svg" ? image : Uint8Array.from(atob(image), (letter) => letter.charCodeAt(0));
    return { ...about, blob: new Blob([content], { type: kind === "svg" ? "image/svg+xml" : "image/png" }) };
  }

  eigenlens.actions.image = (button) => download(button, () => drawImage(button.dataset.kind));

  function offerFigures() {
    if (!menu()?.open) return;
    // Where tables take the projection's place, the server draws it.
    const exploring = document.getElementById("app").dataset.view === "explore";
    const graphs = [...document.querySelectorAll(".dash-graph")].filter((graph) => inSight(graph) || (exploring && graph.id === "projection"));
    const options = graphs.map((graph) => ({ value: graph.id, label: news().dataset[graph.id] ?? graph.closest(".plot").ariaLabel }));
    const chosen = options.find(({ value }) => value === valueOf("export-figure")) ?? options[0];
    dash_clientside.set_props("export-figure", { options, value: chosen?.value });
    menu().querySelector(".of-figure").hidden = !graphs.length;
  }

  addEventListener("shown", offerFigures);
  document.addEventListener("toggle", ({ target }) => target === menu() && (target.open ? offerFigures() : tell("")), true);
}
