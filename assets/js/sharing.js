// The Share menu. The server fills it when it opens, and after each deed.
{
  const menu = () => document.getElementById("share-menu");
  let address = null; // where others reach the server, if not where this browser does

  async function tell(deed, upload) {
    const answer = await eigenlens.post(`api/sharing/${deed}`, { upload });
    if (!answer?.menu) {
      eigenlens.fail(answer);
      return null;
    }
    address = answer.address;
    const focused = menu().contains(document.activeElement) && document.activeElement;
    ReactDOM.flushSync(() => dash_clientside.set_props("share-menu", { children: answer.menu }));
    if (focused && !focused.isConnected) menu().querySelector("button").focus();
    return answer;
  }

  // Outside HTTPS and localhost, as in a classroom, browsers offer only the older way to copy.
  async function copy(link) {
    if (await navigator.clipboard?.writeText(link).then(() => true, () => false)) return true;
    const fill = (event) => {
      event.clipboardData.setData("text/plain", link);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    const done = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return done;
  }

  function report(outcome) {
    menu().querySelector(".outcome").textContent = outcome ? menu().dataset[outcome] : "";
  }

  const deeds = {
    async share() {
      // Copying comes first: a browser allows it only straight after the click.
      const copied = copy(address ? address + location.search : location.href);
      if (await tell("share")) report((await copied) ? "copied" : "uncopied");
    },
    invite: async ({ link }) => report((await copy(link)) ? "invited" : "uncopied"),
    unshare: ({ uploadId }) => tell("unshare", uploadId).then(() => report(null)),
    async delete({ uploadId }) {
      const answer = await tell("delete", uploadId);
      if (answer) eigenlens.change(answer.changes, { replace: true });
    },
    project: () => menu().querySelector("dialog").showModal(),
    close: () => menu().querySelector("dialog").close(),
  };
  eigenlens.actions.sharing = ({ dataset }) => deeds[dataset.deed](dataset);

  const isOpen = () => menu()?.closest("details").open;
  document.addEventListener(
    "toggle",
    ({ target }) => {
      if (!target.matches(".menu.share")) return;
      if (target.open) tell("look").then((answer) => answer && report(null));
      else menu().querySelector("dialog")?.close();
    },
    true,
  );
  let linkShown;
  addEventListener("shown", () => {
    if (isOpen() && linkShown !== location.search) tell("look").then((answer) => answer && report(null));
    linkShown = location.search;
  });
}
