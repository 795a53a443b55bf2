// Sends a chosen, dropped or pasted table as a plain request body, with progress.
{
  const chooser = () => document.querySelector("input[data-upload=dataset]");
  let sending = null;

  function send(file, then) {
    const request = (sending = new XMLHttpRequest());
    const tell = (share) => {
      const facts = { name: file.name, percent: Math.floor(100 * share) };
      eigenlens.say("running", eigenlens.phrase("uploading").replace(/{(\w+)}/g, (_, key) => facts[key]));
    };
    request.open("POST", `api/uploads?${new URLSearchParams({ name: file.name, size: file.size })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => tell(loaded / (total || 1));
    request.onerror = () => eigenlens.say("error", eigenlens.phrase("unsent"));
    request.onload = () => {
      sending = null;
      if (!request.response?.id) return eigenlens.say("error", request.response?.problem ?? eigenlens.phrase("unsent"));
      return then(request.response);
    };
    tell(0);
    const mostBytes = Number(document.documentElement.dataset.mostBytes);
    request.send(file.size > mostBytes ? null : file);
  }

  function upload(files, input) {
    eigenlens.hold();
    const sent = [];
    const next = () => send(files[sent.length], (answer) => (sent.push(answer) < files.length ? next() : open(sent, input)));
    next();
  }

  function open(sent, input) {
    scrollTo(0, 0); // on a phone the plot is above the file chooser
    const [{ id, link }] = sent;
    if (sent.length > 1) return eigenlens.command("pair", sent.map((each) => each.id), { onTrial: true });
    if (link && input === chooser()) return eigenlens.visit(link, { onTrial: true });
    return eigenlens.change({ ...eigenlens.cleared(input), [input.dataset.upload]: id }, { onTrial: true });
  }

  addEventListener("choice", () => sending?.abort());

  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.upload || !target.files.length) return;
    upload([...target.files], target);
    target.value = ""; // or choosing the same file again would fire nothing
  });

  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");
  const veil = (shown) => document.documentElement.toggleAttribute("data-dropping", shown);
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    veil(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || veil(false));
  addEventListener("drop", (event) => {
    veil(false);
    if (!carriesFiles(event)) return;
    event.preventDefault();
    upload([...event.dataTransfer.files], event.target.closest?.("input[data-upload]") ?? chooser());
  });

  addEventListener("paste", ({ target, clipboardData }) => {
    if (target.matches?.("input[type=text], textarea")) return;
    // A spreadsheet also puts a picture of the cells on the clipboard, so text goes first.
    const cells = clipboardData.getData("text/plain");
    if (cells.trim().includes("\n")) upload([new File([cells], eigenlens.phrase("pasted"))], chooser());
    else if (clipboardData.files.length) upload([...clipboardData.files], chooser());
  });
}
