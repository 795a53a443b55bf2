// Writes the page's dcc.Location, which holds all of its state.
{
  const LONGEST_DELAY_MS = 120;
  const url = (eigenlens.url = {});
  let unwritten = null;
  let timer;

  // The server has traded these for cookies, and they must not travel on with a copied link.
  const arrival = new URL(location);
  if (["code", "owner"].some((key) => arrival.searchParams.has(key))) {
    for (const key of ["code", "owner"]) arrival.searchParams.delete(key);
    history.replaceState(null, "", arrival);
  }

  // Ahead of the address bar, which Dash writes a moment later.
  url.search = location.search;
  let written = url.search;
  addEventListener("popstate", () => ([url.search, written, unwritten] = [location.search, location.search, null]));

  // Says whether dcc.Location was changed from elsewhere, as by a callback.
  url.adopt = (search = written) => search !== written && search === location.search && ((url.search = written = search), true);

  // A change to null drops its key, in which a final `*` stands for any ending.
  url.with = (changes, search = url.search) => {
    const query = new URLSearchParams(search);
    for (const [key, value] of Object.entries(changes)) {
      if (value !== null) query.set(key, value);
      else if (!key.endsWith("*")) query.delete(key);
      else [...query.keys()].filter((each) => each.startsWith(key.slice(0, -1))).forEach((each) => query.delete(each));
    }
    return String(query) && `?${query}`.replaceAll("%2C", ",");
  };

  function write(search, replace) {
    url.flush();
    const language = new URLSearchParams(url.search).get("lang");
    const kept = language === document.documentElement.lang && !new URLSearchParams(search).has("lang");
    url.search = url.with(kept ? { lang: language } : {}, search);
    unwritten = { search: url.search, replace };
    eigenlens.session.send();
    timer = setTimeout(url.flush, LONGEST_DELAY_MS);
  }

  // Writing the URL would hold up the picture, so it waits for that, unless it is slow to come.
  url.flush = () => {
    clearTimeout(timer);
    if (!unwritten) return;
    const { search, replace } = unwritten;
    unwritten = null;
    // dcc.Location can only add to the history, and adds nothing if the address is already right.
    if (replace) history.replaceState(null, "", search || "./");
    dash_clientside.set_props("url", { search: (written = search) });
  };

  // What the user did. The server refuses the values that were `typed`, and lets others give way.
  url.open = (search, { replace, ...cause } = {}) => {
    eigenlens.session.begin({ typed: [], previous: url.search, ...cause });
    write(search, replace);
  };

  // The server answers `open` with the link that the table was left at. What the user chose meanwhile goes on top.
  let meanwhile = {};
  url.change = (changes, how) => {
    meanwhile = new URLSearchParams(url.search).has("open") && !("open" in changes) ? { ...meanwhile, ...changes } : {};
    url.open(url.with(changes), { ...how, meanwhile });
  };

  // Links are html.A, since dcc.Link takes no ARIA and would follow an address that is about to change.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='?']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    eigenlens.session.whenCurrent(() => url.open(link.search));
  });

  eigenlens.actions.language = ({ lang }) => {
    document.cookie = `eigenlens_language=${lang}; max-age=${365 * 24 * 3600}; samesite=lax`;
    history.replaceState(null, "", url.with({ lang }));
    location.reload();
  };
}
