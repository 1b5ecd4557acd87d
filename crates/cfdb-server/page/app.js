// Starts the page, and switches between its two views.

import { currentView, enterView, readAddress } from "./address.js";
import { faultOf } from "./api.js";
import * as architecture from "./architecture/view.js";
import { byId } from "./dom.js";
import { divide } from "./panes.js";
import * as query from "./query/view.js";
import { closeSource } from "./source.js";
import { showTrouble } from "./status.js";
import { loadProjects, onSubjectChosen, setSubject, subject } from "./subject.js";
import { watchSubject } from "./watch.js";

/** @import { View } from "./address.js" */

/** In milliseconds. */
const RETRY_AFTER = 2000;

const views = { architecture, query };

divide("side-divider", "side", { name: "sidebar", edge: "right" });
divide("cypher-divider", "cypher", { name: "query", edge: "bottom" });
divide("source-divider", "source", { name: "source", edge: "left" });
start();

async function start() {
  try {
    await loadProjects();
  } catch (error) {
    showTrouble(faultOf(error));
    setTimeout(start, RETRY_AFTER);
    return;
  }
  for (const tab of byId("views").querySelectorAll("button")) {
    tab.addEventListener("click", () => switchTo(tab.dataset.view === "query" ? "query" : "architecture"));
  }
  byId("verdicts").addEventListener("click", () => {
    switchTo("query");
    query.listRules();
  });
  onSubjectChosen(() => {
    forgetAnswers();
    enterView(currentView());
    views[currentView()].show();
  });
  window.addEventListener("hashchange", followAddress);
  followAddress();
}

function followAddress() {
  const { view, link } = readAddress();
  const before = JSON.stringify(subject());
  setSubject(link.get("project") ?? "", link.get("snapshot") ?? "");
  if (JSON.stringify(subject()) !== before) forgetAnswers();
  reveal(view);
  views[view].follow(link);
}

function forgetAnswers() {
  closeSource();
  byId("snapshot").textContent = "";
  watchSubject();
  architecture.forget();
  query.forget();
}

/** @param {View} view */
function switchTo(view) {
  if (view === currentView()) return;
  enterView(view);
  reveal(view);
  views[view].show();
}

/** @param {View} view */
function reveal(view) {
  for (const tab of byId("views").querySelectorAll("button")) tab.ariaPressed = String(tab.dataset.view === view);
  for (const part of document.querySelectorAll("[data-of]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-of") !== view);
  }
}
