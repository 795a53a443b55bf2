// The Share menu. The server fills it when it opens, and after each deed.
{
  const menu = () => document.getElementById("share-menu");
  const fill = (children) => ReactDOM.flushSync(() => dash_clientside.set_props("share-menu", { children }));
  let asked = 0;

  // Says whether the deed was done. Only the newest answer fills the menu.
  async function tell({ deed, uploads }) {
    const mine = ++asked;
    const answer = await eigenlens.session.post(`api/sharing/${deed}`, { uploads });
    // A mere look leaves the failure of a deed in sight.
    if (!answer?.menu) failure(answer?.problem ?? eigenlens.session.phrase("failed"));
    else if (deed !== "look") failure("");
    if (answer?.menu && mine === asked) {
      const focused = menu().contains(document.activeElement) && document.activeElement;
      const row = focused && focused.closest("li");
      fill(answer.menu);
      // Never onto a button that a second press of Enter would set off.
      if (focused && !focused.isConnected) (row?.isConnected ? row : menu().closest("details").firstElementChild).focus();
    }
    report(null);
    if (answer?.changes) eigenlens.url.change(answer.changes, { replace: true });
    return Boolean(answer?.menu);
  }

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

  function report(outcome) {
    const place = menu().querySelector(".outcome");
    if (place) place.textContent = outcome ? menu().dataset[outcome] : "";
  }

  function failure(words) {
    menu().nextElementSibling.textContent = words;
  }

  const deeds = {
    async share(button) {
      // Copying comes first: a browser allows it only straight after the click.
      const copied = copy(new URL(button.link, location).href);
      if (await tell(button)) report((await copied) ? "copied" : "uncopied");
    },
    invite: async ({ link }) => report((await copy(link)) ? "invited" : "uncopied"),
    project: () => menu().querySelector("dialog").showModal(),
    close: () => menu().querySelector("dialog").close(),
  };
  eigenlens.actions.sharing = ({ dataset }) => (deeds[dataset.deed] ?? tell)(dataset);

  const isOpen = () => menu()?.closest("details").open;
  document.addEventListener(
    "toggle",
    ({ target }) => {
      if (!target.matches(".menu.share")) return;
      if (target.open) return tell({ deed: "look" });
      // What it held is about this view, and the menu may next open on another.
      asked += 1;
      fill(null);
      failure("");
    },
    true,
  );
  let linkShown;
  addEventListener("shown", () => {
    if (isOpen() && linkShown !== location.search) tell({ deed: "look" });
    linkShown = location.search;
  });
}
