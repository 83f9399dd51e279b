// Starts the dashboard, and turns its pages.

import "./coach.js";
import { connect, on } from "./daemon.js";
import { attempt } from "./dialogs.js";
import { $, write } from "./dom.js";
import "./events.js";
import * as models from "./models.js";
import "./recording.js";
import "./replay.js";
import * as review from "./review.js";
import { showScene } from "./scene.js";
import "./scores.js";
import "./sensitivity.js";
import "./sources.js";
import * as takes from "./takes.js";
import "./training.js";

const REFRESH = { "#teach": takes.refresh, "#review": review.refresh, "#models": models.refresh };
const links = [...document.querySelectorAll("nav a")];
const refreshPage = attempt(() => REFRESH[location.hash]?.());

function turnPage() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    $(`${link.hash.slice(1)}-page`).hidden = link !== current;
  }
  document.title = `${current.textContent} · skeleton-recognizer`;
}

function showLink(online) {
  write($("link"), online ? "Connected" : "Reconnecting");
  $("link").className = `badge ${online ? "good" : "warn"}`;
  document.body.classList.toggle("offline", !online);
}

showScene($("live-stage"));
showScene($("teach-stage"));
on("status", () => showLink(true));
on("offline", () => showLink(false));
on("model", ({ name }) => write($("active-model"), name));
on("tick", () => location.hash !== "#review" && REFRESH[location.hash]?.().catch(() => {}));
addEventListener("hashchange", () => {
  turnPage();
  refreshPage();
});
turnPage();
connect();
