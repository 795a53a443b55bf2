// The browser's ends of a view's callback: the request that follows the URL, and the status that follows the reply.
{
  const SLOW_MS = 220;
  const LIVE_PAUSE_MS = 150;
  const RETRY_MS = 1500;
  const UNCHANGED_MS = 150;
  const root = document.documentElement;
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const status = () => document.getElementById("status");
  const session = (eigenlens.session = {});
  const tab_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let ticket = 0; // rises with each choice of the user's
  let choice = {}; // what the server is told of the newest: see PageRequest
  let answered = null; // its last reply
  let held = {}; // a digest of each pane that still stands as the server sent it
  let stores = []; // one for each view's requests
  let asked = null; // the store that took the last request
  let notes = [];
  let deferred = null;
  let language;
  let timer, slowing, unsaid;

  // A hidden tab paints nothing, hence the time limit.
  const painted = () => new Promise((resolve) => (requestAnimationFrame(() => setTimeout(resolve)), setTimeout(resolve, 100)));

  // Quick work ends before anything is dimmed or announced, which would only slow it.
  session.say = (state, children) => {
    status().dataset.status = root.dataset.status = state;
    root.toggleAttribute("data-failed", state === "error"); // styles that hung on the status would all be redone at each choice
    unsaid = children;
    const speak = () => setProps("status-text", { children: unsaid });
    if (state === "running" && !root.hasAttribute("data-slow")) {
      slowing ??= setTimeout(() => (root.toggleAttribute("data-slow", true), speak()), SLOW_MS);
      return;
    }
    clearTimeout(slowing);
    slowing = null;
    root.toggleAttribute("data-slow", state === "running");
    speak();
  };
  session.phrase = (name) => status().dataset[name];

  session.begin = (cause = {}) => {
    clearTimeout(timer);
    [ticket, choice, answered, deferred] = [ticket + 1, cause, null, null];
    if (notes.length && !cause.notes) setProps("notice", { children: null });
    notes = cause.notes ?? [];
    dispatchEvent(new Event("choice"));
    session.say("running", session.phrase("working"));
  };

  // A control was touched. Dash tells of its change a moment later, and the status must not lag.
  session.expectChange = () => {
    if (status().dataset.status === "running") return;
    const mine = ticket;
    status().dataset.status = "running";
    setTimeout(() => {
      if (mine !== ticket) return;
      status().dataset.status = root.dataset.status;
      runDeferred();
    }, UNCHANGED_MS);
  };

  // The panes around this element no longer stand as they were sent.
  session.touch = (element) => {
    for (let each = element; each; each = each.parentElement) delete held[each.id];
  };

  // Until a choice is answered, links and menus still speak of the one before it.
  session.whenCurrent = (deed) => {
    if (answered && status().dataset.status === root.dataset.status) return deed();
    deferred = deed;
    // The choice that is about to begin must not drop it.
    if (answered) addEventListener("choice", () => (deferred = deed), { once: true, signal: AbortSignal.timeout(UNCHANGED_MS) });
  };

  session.whenAtRest = (deed) => answered?.status === "ready" && deed();

  function runDeferred() {
    const deed = deferred;
    deferred = null;
    deed?.();
  }

  const askAgain = (delay = 0) => (timer = setTimeout(() => setProps("poll", { data: ticket }), delay));

  // Draws the same URL anew, or a `preview` of another one, and leaves the history alone.
  session.refresh = ({ delay, keepNotes, ...cause } = {}) => {
    session.begin(keepNotes ? { ...cause, notes } : cause);
    askAgain(delay);
  };

  session.request = () => ({
    search: choice.preview ?? eigenlens.url.search,
    tab_id,
    ticket,
    theme: root.dataset.theme,
    window: eigenlens.plots.window(),
  });

  // A plain route's answer about the current view, or null if there is none.
  session.post = (address, more) =>
    fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ ...session.request(), ...more }) })
      .then((response) => response.json())
      .catch(() => null);

  // The server works out a gesture's changes of the URL.
  session.command = (name, detail, { trial } = {}) => {
    session.begin({ trial });
    setProps("command", { data: { ...session.request(), name, detail } });
  };

  eigenlens.callbacks.obey = ({ ticket: theirs, changes, problem }) => {
    if (theirs !== ticket) return;
    if (!changes) session.say("error", problem);
    else if (choice.trial) session.refresh({ preview: eigenlens.url.with(changes), trial: true });
    else eigenlens.url.change(changes);
  };

  // By store. Only the open view is asked; one that was just left gets null, so that Dash drops its late reply.
  function requests() {
    const { typed, previous, trial, dragging } = choice;
    const request = { ...session.request(), typed, previous, trial, dragging, drawn: answered?.status === "ready", held: answered?.digests };
    const [left, wanted] = [asked, `${new URLSearchParams(request.search).get("view")?.toLowerCase()}-request`];
    asked = stores.includes(wanted) ? wanted : stores[0];
    return { ...(left && { [left]: null }), [asked]: request };
  }

  eigenlens.callbacks.ask = (search) => {
    const { outputs_list, triggered } = dash_clientside.callback_context;
    stores = outputs_list.map(({ id }) => id);
    const polled = !asked || triggered.some(({ prop_id }) => prop_id === "poll.data");
    const news = eigenlens.url.adopt(search);
    if (news) session.begin();
    const data = polled || news ? requests() : {};
    return stores.map((id) => (id in data ? data[id] : dash_clientside.no_update));
  };

  // A choice does not wait for the URL to come round to `ask`, which would delay each picture by a sixth.
  session.send = () => {
    for (const [id, data] of Object.entries(requests())) setProps(id, { data });
  };

  function acceptTrial() {
    eigenlens.url.open(choice.preview, { previous: undefined });
    eigenlens.url.flush();
  }

  eigenlens.callbacks.conclude = async (reply) => {
    const current = () => reply.ticket === ticket;
    held = current() ? { ...reply.digests } : {};
    if (!current()) return;
    // Going back, or a switch in another tab, can change the language under a page that is already loaded.
    language ??= root.lang = reply.language;
    if (reply.language !== language) return location.replace(eigenlens.url.search || "./");
    if (reply.redirect !== null) {
      // Only the address of a file on trial is not in the history yet.
      const cause = { ...choice, meanwhile: undefined, preview: undefined, trial: false, notes: [...notes, ...reply.notes] };
      const deed = deferred;
      if (choice.dragging) session.refresh({ ...cause, preview: reply.redirect });
      else eigenlens.url.open(choice.meanwhile ? eigenlens.url.with(choice.meanwhile, reply.redirect) : reply.redirect, { typed: undefined, previous: undefined, ...cause, replace: !choice.trial });
      return void (deferred = deed);
    }
    if (choice.trial && reply.accepted) return acceptTrial();

    if (reply.status !== "error") eigenlens.player.update(reply.frames, reply.status === "running");
    await painted();
    eigenlens.url.flush();
    if (current()) await eigenlens.plots.settle();
    if (!current()) return;
    if (notes.length && !answered) setProps("notice", { children: notes.join(" ") });
    if (choice.trial && !reply.again) choice = {};
    answered = reply;
    session.say(reply.status, reply.message);
    // While a run is on screen, its frames matter more than what stands around them.
    if (reply.again) askAgain(root.dataset.player === "live" ? LIVE_PAUSE_MS : 0);
    dispatchEvent(new CustomEvent("shown", { detail: reply }));
    if (reply.status === "error") deferred = null;
    runDeferred();
  };

  // A server that has restarted, or has forgotten this tab, no longer holds what hovering asks about.
  const atRest = (session.atRest = () => answered?.status === "ready" && !answered.again && !document.hidden);
  eigenlens.callbacks.heartbeat = () => (atRest() ? { tab_id, at: Date.now() } : dash_clientside.no_update);
  eigenlens.callbacks.recover = () => void (atRest() && askAgain());
  document.addEventListener("visibilitychange", () => atRest() && setProps("clock", { n_intervals: 0 }));

  // The picture is what the user waits for, so it is painted before the panes that differ are asked for.
  let panesAsked = null;
  async function askForPanes(data) {
    if (data.ticket === ticket && choice.trial && data.final) return acceptTrial();
    await painted();
    eigenlens.url.flush();
    if (data.ticket === ticket) setProps("explore-drawn", { data: (panesAsked = { ...data, held: { ...held, ...data.held } }) });
  }
  addEventListener("choice", () => panesAsked && setProps("explore-drawn", { data: (panesAsked = null) }));

  // Dash's renderer calls this after each callback. Left alone, it would tell only the console of a failure.
  session.onResolved = async ({ clientside_function, output }, { error, data }) => {
    if (data?.reply) panesAsked = null;
    if (data?.["explore-picture"]) askForPanes(data["explore-picture"].data);
    if (clientside_function || !error) return;
    const mine = ticket;
    const { problem } = (await error.clone?.().json().catch(() => null)) ?? {};
    dispatchEvent(new CustomEvent("failure", { detail: { output, problem } }));
    if (mine !== ticket) return;
    if (output.includes("command-result")) session.say("error", problem ?? session.phrase("failed"));
    if (!/reply\.data|explore-picture|forgotten/.test(output)) return;
    answered = null;
    session.say("error", problem ?? session.phrase("unreachable"));
    askAgain(RETRY_MS);
  };

  addEventListener("popstate", () => session.refresh());
  addEventListener("themechange", () => asked && session.refresh());
  addEventListener("pageshow", ({ persisted }) => persisted && session.refresh());
  addEventListener("pagehide", () => navigator.sendBeacon(`api/leave/${tab_id}?ticket=${ticket}`));
}
