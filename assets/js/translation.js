// The page is loaded in one language. Links keep it, and asking for another loads the page afresh.
{
  const YEAR_SECONDS = 365 * 24 * 3600;
  const askedIn = (link) => new URLSearchParams(link).get("lang");
  const { visit } = eigenlens;
  let spoken;

  eigenlens.actions.language = ({ lang }) => {
    document.cookie = `eigenlens_language=${lang}; max-age=${YEAR_SECONDS}; samesite=lax`;
    history.replaceState(null, "", eigenlens.linkWith({ lang }));
    location.reload();
  };

  eigenlens.visit = (link, how) => {
    const kept = askedIn(link) === null && askedIn(location.search) === spoken;
    const start = link.length > 1 ? `${link}&` : "?";
    visit(kept ? `${start}lang=${spoken}` : link, how);
  };

  // Going back, or a switch in another tab, can change the language under a page that is already loaded.
  addEventListener("shown", ({ detail }) => {
    spoken ??= document.documentElement.lang = detail.language;
    if (detail.language !== spoken) location.reload();
  });
}
