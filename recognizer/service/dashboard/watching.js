// Which source and which person the page is looking at, and the views of that source.

import { openSocket } from "./api.js";
import { isOpen, on } from "./daemon.js";

const REST_SECONDS = 5; // without an action, before somebody else who acts is watched
const PAGES_WITHOUT = ["#review", "#models"];

/** The wishes are the user's. Where one cannot be met, something else stands in. */
export const wish = { source: null, body: null };

const listeners = [];
let status = null;
let views = null;
let [source, waiting] = [null, null];
let watched = { body: null, acted: 0 };

export const watchedSource = ({ sources }) =>
  sources.find((each) => each.source === wish.source) ?? sources[0];

/** Calls `listener` with each view that there is time to draw, and with its `person`. */
export const onWatchedView = (listener) => listeners.push(listener);

function personIn({ people, sent }) {
  const find = (wanted) => people.find(({ body }) => body === wanted);
  const [same, acting] = [find(watched.body), people.find(({ label }) => label !== null)];
  const rests = !same || (same.label === null && sent - watched.acted > REST_SECONDS);
  const person = find(wish.body) ?? (rests ? acting : null) ?? same ?? people[0];
  watched = { body: person?.body, acted: person?.label ? sent : watched.acted };
  return person;
}

function draw() {
  if (!waiting) return;
  const view = { ...waiting, person: personIn(waiting) };
  waiting = null;
  for (const listener of listeners) listener(view);
}

function hear(view) {
  if (!waiting) requestAnimationFrame(draw);
  waiting = view;
}

function tune() {
  const looking = status && !document.hidden && !PAGES_WITHOUT.includes(location.hash);
  const wanted = looking ? watchedSource(status).source : null;
  if (wanted === source && isOpen(views)) return;
  views?.close();
  [source, waiting] = [wanted, null];
  views = wanted === null ? null : openSocket("live", [["source", wanted]], hear);
}

function note(news) {
  status = news;
  tune();
}

on("status", note);
on("offline", () => note(null));
on("run", () => (wish.body = null));
addEventListener("hashchange", tune);
