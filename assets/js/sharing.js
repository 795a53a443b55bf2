// The Share menu: when its callbacks are asked, the clipboard and the poster.
{
  const menu = () => document.getElementById("share-menu");
  const isOpen = () => menu()?.closest("details").open;
  const set = (name, props) => dash_clientside.set_props(`share-${name}`, props);
  const report = (outcome) => isOpen() && set("outcome", { children: menu().dataset[outcome] });
  let copying, linkShown;

  // What it held is about this view, and the menu may next open on another. Null also drops a late reply.
  function look() {
    linkShown = eigenlens.url.search;
    set("look", { data: isOpen() ? eigenlens.session.request() : null });
    if (!isOpen()) set("menu", { children: null });
  }

  eigenlens.callbacks.askDeed = () => {
    const pressed = dash_clientside.callback_context.triggered_id;
    if (dash_clientside.callback_context.triggered[0]?.value) set("deed", { data: { ...eigenlens.session.request(), ...pressed } });
  };

  eigenlens.callbacks.afterDeed = async ({ deed, search, changes }) => {
    set("failure", { children: null });
    if (!isOpen() || search !== eigenlens.url.search) look();
    if (changes) eigenlens.url.change(changes, { replace: deed !== "copy" });
    if (deed === "share") report((await copying) ? "copied" : "uncopied");
  };

  addEventListener("failure", ({ detail: { output, problem } }) => {
    if (output.includes("share-menu")) set("failure", { children: problem ?? eigenlens.session.phrase("failed") });
  });
  addEventListener("shown", () => isOpen() && linkShown !== eigenlens.url.search && look());
  document.addEventListener("toggle", ({ target }) => target.matches(".menu.share") && (set("failure", { children: null }), look()), true);

  // Outside HTTPS and localhost, as in a classroom, browsers offer only the older way to copy.
  async function copy(link) {
    if (await navigator.clipboard?.writeText(link).then(() => true, () => false)) return true;
    const write = (event) => {
      event.clipboardData.setData("text/plain", link);
      event.preventDefault();
    };
    document.addEventListener("copy", write, { once: true });
    const done = document.execCommand("copy");
    document.removeEventListener("copy", write);
    return done;
  }

  Object.assign(eigenlens.actions, {
    share: ({ dataset }) => (copying = copy(new URL(dataset.link, location).href)),
    invite: async ({ dataset }) => report((await copy(dataset.link)) ? "invited" : "uncopied"),
    showPoster: () => menu().querySelector("dialog").showModal(),
    closePoster: () => menu().querySelector("dialog").close(),
  });
}
