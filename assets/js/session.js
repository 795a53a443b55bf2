// Keeps the page equal to its link: asks the server, shows the newest reply, and drops any older one.
{
  const SLOW_MS = 220;
  const LIVE_PAUSE_MS = 150;
  const RETRY_MS = 1500;
  const HEARTBEAT_MS = 8000;
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const viewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const held = {};
  let ticket = 0; // rises with each choice of the user's
  let drawn = false;
  let resting = false; // the picture is complete, and nothing is being asked
  let trial = null; // the link of a new upload, until it proves usable
  let timer;
  let slowing = null;
  let unsaid;

  // The server has traded these for cookies, and they must not travel on with a copied link.
  const arrival = new URL(location);
  if (["code", "owner"].some((key) => arrival.searchParams.has(key))) {
    for (const key of ["code", "owner"]) arrival.searchParams.delete(key);
    history.replaceState(null, "", arrival);
  }

  // A hidden tab paints nothing, hence the time limit.
  const painted = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, 100);
    });

  eigenlens.forget = (part) => delete held[part];
  eigenlens.question = () => ({ link: trial ?? location.search, viewer, ticket, window: eigenlens.plots.window() });

  // The server's answer about the current view, or null if there is none.
  eigenlens.post = (address, more) =>
    fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...eigenlens.question(), ...more }),
    })
      .then((response) => response.json())
      .catch(() => null);

  const writeStatus = (words) => ReactDOM.flushSync(() => setProps("status-text", { children: words }));

  // Quick work ends before anything is dimmed or announced, which would only slow it.
  eigenlens.say = (status, words) => {
    const root = document.documentElement;
    document.getElementById("status").dataset.status = root.dataset.status = status;
    if (status !== "running") {
      clearTimeout(slowing);
      slowing = null;
      root.toggleAttribute("data-slow", false);
    }
    if (words !== undefined) eigenlens.forget("status-text");
    unsaid = words;
    const speak = () => unsaid === undefined || writeStatus(unsaid);
    if (status !== "running" || root.hasAttribute("data-slow")) return speak();
    return (slowing ??= setTimeout(() => root.toggleAttribute("data-slow", true) && speak(), SLOW_MS));
  };
  eigenlens.phrase = (name) => document.getElementById("status").dataset[name];
  eigenlens.fail = (answer) => eigenlens.say("error", answer?.problem ?? eigenlens.phrase("failed"));

  eigenlens.linkWith = (changes) => {
    const link = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(changes)) {
      if (value !== null) link.set(key, value);
      else if (!key.endsWith("*")) link.delete(key);
      else [...link.keys()].filter((each) => each.startsWith(key.slice(0, -1))).forEach((each) => link.delete(each));
    }
    return `?${link}`.replaceAll("%2C", ",");
  };
  eigenlens.change = (changes, how) => eigenlens.visit(eigenlens.linkWith(changes), how);

  eigenlens.command = async (name, detail, how) => {
    eigenlens.hold();
    eigenlens.say("running", eigenlens.phrase("working"));
    const mine = ticket;
    const answer = await eigenlens.post(`api/commands/${name}`, { detail });
    if (mine !== ticket) return;
    if (answer?.changes) eigenlens.change(answer.changes, how);
    else eigenlens.fail(answer);
  };

  eigenlens.visit = (link, { replace = false, delay = 0, onTrial = false } = {}) => {
    const same = link.slice(1) === location.search.slice(1);
    if (!onTrial) history[replace || same ? "replaceState" : "pushState"](null, "", link.length > 1 ? link : "./");
    eigenlens.refresh({ delay, link: onTrial ? link : null });
  };

  eigenlens.hold = () => {
    clearTimeout(timer);
    ticket += 1;
    resting = false;
    dispatchEvent(new Event("choice"));
  };

  eigenlens.refresh = ({ delay = 0, link = null } = {}) => {
    eigenlens.hold();
    drawn = false;
    trial = link;
    eigenlens.forget("status-text");
    if (delay) timer = setTimeout(ask, delay);
    else ask();
    eigenlens.say("running", eigenlens.phrase("working"));
  };

  async function ask() {
    const mine = ticket;
    resting = false;
    const reply = await eigenlens.post("api/scene", { drawn, onTrial: trial !== null, held });
    if (mine !== ticket) return;
    if (reply?.panes) return show(reply, () => mine === ticket);
    eigenlens.say("error", reply?.problem ?? eigenlens.phrase("unreachable"));
    timer = setTimeout(ask, RETRY_MS);
  }

  async function show(reply, current) {
    if (trial && reply.accepted) history.pushState(null, "", trial);
    if (reply.link) history.replaceState(null, "", reply.link);
    if (reply.accepted || !reply.again) trial = null;
    if (reply.status !== "error") eigenlens.player.update(reply.frames, reply.status === "running");

    const draw = async (id) => {
      const [fingerprint, json] = reply.figures[id];
      delete reply.figures[id];
      held[id] = fingerprint;
      if (!eigenlens.player.keeps(id, json)) await eigenlens.plots.draw(id, json);
    };
    const { dataset } = document.documentElement;
    const rearranged = Object.entries(reply.shape).some(([key, value]) => dataset[key] !== value);
    if (rearranged) Object.assign(dataset, reply.shape);
    else if (reply.figures.projection && eigenlens.plots.json("projection")) {
      // The picture is what the user is waiting for, so it goes on screen ahead of what surrounds it.
      await draw("projection");
      await painted();
      if (!current()) return;
    }

    unsaid = undefined;
    ReactDOM.flushSync(() => {
      for (const [id, [fingerprint, json]] of Object.entries(reply.panes)) {
        held[id] = fingerprint;
        setProps(id, { children: JSON.parse(json) });
      }
    });
    eigenlens.restoreFields();
    for (const id of Object.keys(reply.figures)) if (current()) await draw(id);
    if (current()) await eigenlens.plots.settle();
    if (!current()) return;
    eigenlens.say(reply.status);
    drawn = reply.status === "ready";
    dispatchEvent(new CustomEvent("shown", { detail: reply }));
    resting = drawn;
    // While a run is on screen, its frames matter more than what stands around them.
    if (reply.again && dataset.player === "live") timer = setTimeout(ask, LIVE_PAUSE_MS);
    else if (reply.again) ask();
  }

  // A server that has restarted, or has forgotten this tab, no longer holds what hovering asks about.
  async function checkIn() {
    const mine = ticket;
    const atRest = () => mine === ticket && resting && !document.hidden;
    if (atRest() && !(await eigenlens.post(`api/stay/${viewer}`))?.known && atRest()) ask();
  }
  setInterval(checkIn, HEARTBEAT_MS);
  document.addEventListener("visibilitychange", checkIn);

  window.dash_clientside = { ...window.dash_clientside, eigenlens: { start: () => void ask() } };

  addEventListener("popstate", () => eigenlens.refresh());
  addEventListener("pagehide", () => navigator.sendBeacon(`api/leave/${viewer}?ticket=${ticket}`));
  addEventListener("pageshow", ({ persisted }) => persisted && eigenlens.refresh());
}
