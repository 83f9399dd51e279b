// The log of actions and people, newest first, and each label's count.

import { get } from "./api.js";
import { on } from "./daemon.js";
import { attempt } from "./dialogs.js";
import { $, clock, el, list, percent, write } from "./dom.js";
import { playFrom } from "./replay.js";
import { openRecent } from "./review.js";
import { watchedSource } from "./watching.js";

const MOST_ROWS = 100;
const MOST_SOURCES = 4; // past which only the watched one is logged
const HELD_SECONDS = 60; // for which the daemon keeps frames
const RUN_UP = 1.5; // seconds played before an event
const REASONS = { lost: "lost from view", swapped: "model swapped", stopped: "stopped" };
const TIME_OF_DAY = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

const open = new Map();
const messages = new WeakMap(); // of the rows
let unplaced = [];
let status = null;

function addRow(message, ...cells) {
  const time = TIME_OF_DAY.format(1000 * message.sent);
  const row = el("li", {}, el("time.figures", {}, time), ...cells);
  $("log").prepend(row);
  $("log").children[MOST_ROWS]?.remove();
  messages.set(row, message);
  unplaced = [row, ...unplaced.slice(0, MOST_ROWS)];
  return row;
}

/** Gives the new rows of a replay their place in the recording, in place of the time of day. */
async function place() {
  const rows = unplaced.splice(0);
  if (!rows.length || !status.sources.some(({ replay }) => replay)) return;
  const passes = await get("replay/passes").catch(() => []);
  for (const row of rows) {
    const { source, time, start = time } = messages.get(row);
    const pass = passes.findLast((each) => each.source === source && each.time <= time);
    if (!pass) continue;
    const position = Math.max(pass.position + start - pass.time, 0);
    const onclick = attempt(() => playFrom(Math.max(position - RUN_UP, 0), source));
    const title = `Play ${source} from here`;
    row.firstChild.replaceWith(el("button.place.figures", { onclick, title }, clock(position)));
  }
}

function who({ body, source }) {
  const many = status.sources.length > 1 || status.sources[0].replay?.files > 1;
  return `Person ${body}${many ? ` at ${source}` : ""}`;
}

const summary = (message) => `${who(message)} · ${percent(message.confidence)}`;

function start(message) {
  const { label, count, action } = message;
  const [length, more] = [el("span.figures", {}, "now"), el("small", {}, summary(message))];
  const name = el("strong", {}, el("bdi", {}, label), count > 1 ? ` ×${count}` : "");
  const onclick = attempt(() => openRecent({ action }));
  const row = addRow(message, name, length, more, el("button.wrong", { onclick }, "That was wrong"));
  row.classList.add("acting");
  open.set(action, { row, length, more });
}

function end(message) {
  if (!open.has(message.action)) start(message);
  const { row, length, more } = open.get(message.action);
  open.delete(message.action);
  messages.set(row, message);
  row.classList.remove("acting");
  write(length, `${(message.end - message.start).toFixed(1)} s`);
  write(more, [summary(message), REASONS[message.reason]].filter(Boolean).join(" · "));
}

/** While the daemon is not heard, nobody knows whether an action goes on. */
function showOpen(known) {
  for (const { row, length } of open.values()) {
    row.classList.toggle("acting", known);
    write(length, known ? "now" : "end unknown");
  }
}

function dropOldButtons() {
  for (const button of $("log").querySelectorAll("li:not(.acting) .wrong")) {
    const { heard } = messages.get(button.parentNode);
    if (performance.now() - heard > 1000 * HELD_SECONDS) button.remove();
  }
}

const HANDLERS = {
  "action.start": start,
  "action.end": end,
  "body.enter": (message) => addRow(message, el("span.quiet", {}, `${who(message)} came in`)),
  "body.leave": (message) => addRow(message, el("span.quiet", {}, `${who(message)} left`)),
};

const showCounts = list($("counts"), ([label]) => label, ([label]) => {
  const figure = el("strong.figures");
  return [el("li", {}, el("bdi", {}, label), figure), ([, count]) => write(figure, String(count))];
});

const isNarrowed = () => status.sources.length > MOST_SOURCES;

on("event", (message) => {
  const elsewhere = isNarrowed() && message.source !== watchedSource(status).source;
  if (elsewhere && !open.has(message.action)) return;
  HANDLERS[message.type]?.({ ...message, heard: performance.now() });
});
on("status", (now) => {
  status = now;
  write($("events-title"), isNarrowed() ? "Events of this source" : "Events");
  showCounts(Object.entries(now.actions).sort(([a], [b]) => a.localeCompare(b)));
  showOpen(true);
  place();
});
on("tick", dropOldButtons);
on("offline", () => showOpen(false));
on("run", () => {
  open.clear();
  unplaced = [];
  $("log").replaceChildren();
});
$("missed").onclick = attempt(() => openRecent({ source: watchedSource(status).source }));
