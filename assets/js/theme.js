// Light or dark: the visitor's choice, or else the system's. Loaded in the head, before the first paint.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const follow = () => {
    root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  // The page's scripts share this. Dash calls what they put into `callbacks`.
  window.eigenlens = {
    callbacks: {},
    actions: {
      theme() {
        localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
        follow();
      },
    },
  };
  window.dash_clientside = { eigenlens: eigenlens.callbacks };
  system.addEventListener("change", follow);
  follow();
}
