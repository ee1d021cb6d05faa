import "./styles/base.css";
import "./styles/parts.css";
import "./styles/results.css";
import "./styles/app.css";
import { sharedGrader } from "./grader.js";
import { type Child, fill, h } from "./ui/dom.js";
import { alerts, hint } from "./ui/parts.js";

const PAGES: Record<string, () => Promise<{ page(): Child | Promise<Child> }>> = {
  "#grade": () => import("./pages/grade.js"),
  "#play": () => import("./pages/play.js"),
  "#run": () => import("./pages/run.js"),
  "#results": () => import("./pages/results.js"),
  "#speed": () => import("./pages/speed.js"),
  "#method": () => import("./pages/method.js"),
};

/** A page stays as it was left, so a run goes on while another is in view. */
const opened = new Map<string, HTMLElement>();

async function route(event?: Event): Promise<void> {
  const hash = location.hash in PAGES ? location.hash : "#grade";
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === hash ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Pushback`;
  }
  for (const [name, section] of opened) section.hidden = name !== hash;
  if (!opened.has(hash)) {
    const [alert, attempt] = alerts();
    const section = h("div", { class: "stack wide" }, hint("Loading…"), alert);
    opened.set(hash, section);
    document.querySelector("main")!.append(section);
    await attempt(async () => fill(section, await (await PAGES[hash]!()).page()));
  }
  if (event) opened.get(hash)!.querySelector("h1")?.focus();
}

function setUpTheme(): void {
  const toggle = document.getElementById("theme")!;
  const apply = (theme: string | null): void => {
    if (theme) document.documentElement.dataset.theme = theme;
    toggle.ariaPressed = String(
      theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches,
    );
  };
  toggle.onclick = () => {
    const theme = toggle.ariaPressed === "true" ? "light" : "dark";
    apply(theme);
    localStorage.setItem("pushback-theme", theme);
  };
  apply(localStorage.getItem("pushback-theme"));
}

addEventListener("hashchange", route);
void route();
// After the model, so as not to compete with its download. Pages report a failure of either when it matters.
void sharedGrader()
  .then(() => (import.meta.env.PROD ? navigator.serviceWorker?.register("service-worker.js") : undefined))
  .catch(console.warn);
setUpTheme();
