// Keeps the page equal to its link: asks the server, shows the newest reply, and drops any older one.
{
  const PATIENCE_MS = 2500;
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const viewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const held = {};
  let ticket = 0; // rises with each choice of the user's
  let serial = 0; // rises with each request
  let drawn = false;
  let trial = null; // the link of a new upload, until it proves usable
  let timer;

  eigenlens.forget = (part) => delete held[part];
  eigenlens.question = () => ({ link: trial ?? location.search, viewer, ticket, window: eigenlens.plots.window });

  eigenlens.say = (status, words) => {
    document.getElementById("status").dataset.status = document.documentElement.dataset.status = status;
    if (words === undefined) return;
    eigenlens.forget("status-text");
    ReactDOM.flushSync(() => setProps("status-text", { children: words }));
  };
  eigenlens.phrase = (name) => document.getElementById("status").dataset[name];

  eigenlens.linkWith = (changes) => {
    const link = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(changes)) value === null ? link.delete(key) : link.set(key, value);
    return `?${link}`.replaceAll("%2C", ",");
  };
  eigenlens.change = (changes, how) => eigenlens.visit(eigenlens.linkWith(changes), how);

  eigenlens.visit = (link, { replace = false, delay = 0, onTrial = false } = {}) => {
    const same = link.slice(1) === location.search.slice(1);
    if (!onTrial) history[replace || same ? "replaceState" : "pushState"](null, "", link.length > 1 ? link : "./");
    eigenlens.refresh({ delay, link: onTrial ? link : null });
  };

  eigenlens.hold = () => {
    clearTimeout(timer);
    ticket += 1;
    serial += 1;
    dispatchEvent(new Event("choice"));
  };

  eigenlens.refresh = ({ delay = 0, link = null } = {}) => {
    eigenlens.hold();
    drawn = false;
    trial = link;
    eigenlens.say("running", eigenlens.phrase("working"));
    if (delay) timer = setTimeout(ask, delay);
    else ask();
  };

  function ask() {
    serial += 1;
    setProps("request", { data: { ...eigenlens.question(), serial, drawn, onTrial: trial !== null, held: { ...held } } });
    watch(serial, 1);
  }

  // Dash keeps a failed request to itself, so silence is looked into.
  function watch(mine, round) {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const alive = await fetch("healthz").then((response) => response.ok, () => false);
      if (mine !== serial || !timer) return;
      if (!alive) eigenlens.say("error", eigenlens.phrase("unreachable"));
      if (alive && round < 6) watch(mine, round + 1);
      else ask();
    }, PATIENCE_MS);
  }

  async function show(reply) {
    const current = () => reply.serial === serial;
    if (!current()) return;
    clearTimeout(timer);
    timer = null;
    if (trial && reply.accepted) history.pushState(null, "", trial);
    if (reply.accepted || !reply.again) trial = null;

    Object.assign(document.documentElement.dataset, reply.shape);
    ReactDOM.flushSync(() => {
      for (const [id, [fingerprint, json]] of Object.entries(reply.panes)) {
        held[id] = fingerprint;
        setProps(id, { children: JSON.parse(json) });
      }
    });
    eigenlens.restoreFields();
    if (reply.status !== "error") eigenlens.player.update(reply.frames, reply.status === "running");
    for (const [id, [fingerprint, json]] of Object.entries(reply.figures)) {
      if (!current()) return;
      held[id] = fingerprint;
      if (!eigenlens.player.keeps(id, json)) await eigenlens.plots.draw(id, json);
    }
    if (!current()) return;
    await eigenlens.plots.settle();
    if (!current()) return;
    eigenlens.say(reply.status);
    drawn = reply.status === "ready";
    if (reply.again) ask();
  }

  window.dash_clientside = {
    ...window.dash_clientside,
    // Dash calls this once with no reply, when the page is first in place.
    eigenlens: { receive: (reply) => void queueMicrotask(() => (reply ? show(reply) : ask())) },
  };

  addEventListener("popstate", () => eigenlens.refresh());
  addEventListener("pagehide", () => navigator.sendBeacon(`api/leave/${viewer}`));
  addEventListener("pageshow", ({ persisted }) => persisted && eigenlens.refresh());
}
