// Sends a chosen, dropped or pasted table as a plain request body, with progress.
{
  const input = document.getElementById("file-chooser");
  const chooser = () => document.querySelector("[data-action=upload][data-key=dataset]");
  let pressed = null; // the button that opened the file chooser
  let sending = null;
  class Pasted extends File {}

  function send(file, then) {
    const request = (sending = new XMLHttpRequest());
    const tell = (share) => {
      const facts = { name: file.name, percent: Math.floor(100 * share) };
      eigenlens.session.say("running", eigenlens.session.phrase("uploading").replace(/{(\w+)}/g, (_, key) => facts[key]));
    };
    request.open("POST", `api/uploads?${new URLSearchParams({ name: file.name, size: file.size, ...(file instanceof Pasted && { pasted: true }) })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => tell(loaded / (total || 1));
    request.onerror = () => eigenlens.session.say("error", eigenlens.session.phrase("unsent"));
    request.onload = () => {
      sending = null;
      if (!request.response?.id) return eigenlens.session.say("error", request.response?.problem ?? eigenlens.session.phrase("unsent"));
      return then(request.response);
    };
    tell(0);
    const mostBytes = Number(document.documentElement.dataset.mostBytes);
    request.send(file.size > mostBytes ? null : file);
  }

  function upload(files, button) {
    eigenlens.session.begin();
    const sent = [];
    const next = () => send(files[sent.length], (answer) => (sent.push(answer) < files.length ? next() : open(sent, button)));
    next();
  }

  function open(sent, button) {
    scrollTo(0, 0); // on a phone the plot is above the file chooser
    const [{ id, link }] = sent;
    if (sent.length > 1) return eigenlens.session.command("files", sent.map((each) => each.id), { trial: true });
    const { key, also } = button.dataset;
    const preview = (key === "dataset" && link) || eigenlens.url.with({ ...JSON.parse(also), [key]: id });
    return eigenlens.session.refresh({ preview, trial: true });
  }

  addEventListener("choice", () => sending?.abort());

  eigenlens.actions.upload = (button) => {
    pressed = button;
    input.multiple = button.dataset.key === "dataset"; // a table may bring its annotations
    input.click();
  };
  const forget = () => ([pressed, input.multiple] = [null, true]);
  input.addEventListener("cancel", forget);
  input.addEventListener("change", () => {
    if (input.files.length) upload([...input.files], pressed ?? chooser());
    forget();
    input.value = ""; // or choosing the same file again would fire nothing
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
    upload([...event.dataTransfer.files], event.target.closest?.("[data-action=upload]") ?? chooser());
  });

  addEventListener("paste", ({ target, clipboardData }) => {
    if (target.matches?.("input[type=text], textarea")) return;
    // A spreadsheet also puts a picture of the cells on the clipboard, so text goes first.
    const cells = clipboardData.getData("text/plain");
    if (cells.trim().includes("\n")) upload([new Pasted([cells], eigenlens.session.phrase("pasted"))], chooser());
    else if (clipboardData.files.length) upload([...clipboardData.files], chooser());
  });
}
