// Studio's pages are rendered by the server. This opens their dialogs, and keeps them up to date.
import { Idiomorph } from "./idiomorph.js";

const content = document.getElementById("content");
const offline = document.getElementById("offline");
let events;
let isLoading = false;
let isStale = false;

document.addEventListener("click", ({ target }) => {
  document.getElementById(target.dataset.opens)?.showModal();
});

if (content.dataset.events) {
  document.addEventListener("visibilitychange", listen);
  document.addEventListener("close", refresh, { capture: true });
  listen();
}

/** A browser allows only a few connections to one host, so a hidden tab gives up its own. */
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(content.dataset.events);
  events.onmessage = refresh;
  events.onerror = () => {
    offline.hidden = false;
    // After an error page, the browser does not try again by itself.
    if (events.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  };
}

async function refresh() {
  isStale = true;
  if (isLoading) return;
  isLoading = true;
  while (isStale) {
    isStale = false;
    offline.hidden = await load().catch(() => false);
  }
  isLoading = false;
}

async function load() {
  const response = await fetch(location.href);
  if (!response.ok) return false;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // Nothing changes under a person who is deciding.
  if (document.querySelector("dialog[open]")) return true;
  document.title = page.title;
  Idiomorph.morph(content, page.getElementById("content"), {
    callbacks: {
      beforeNodeMorphed: (node) => !node.matches?.("textarea, select, input:not([type=hidden])"),
      beforeAttributeUpdated: (name) => name !== "open",
    },
  });
  return true;
}
