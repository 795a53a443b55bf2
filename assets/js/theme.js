// Light or dark: the visitor's choice, or else the system's. Loaded in the head, before the first paint.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const follow = () => {
    root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  window.eigenlens = {
    actions: {
      theme() {
        localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
        follow();
      },
    },
  };
  system.addEventListener("change", follow);
  follow();
}
