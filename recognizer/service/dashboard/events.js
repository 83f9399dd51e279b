// The log of actions and people, newest first, and each label's count.

import { on } from "./daemon.js";
import { $, el, list, write } from "./dom.js";

const MOST_ROWS = 100;
const REASONS = { lost: "lost from view", swapped: "model swapped", stopped: "stopped" };

const open = new Map();
let manySources = false;

function addRow({ sent }, ...cells) {
  const time = new Date(1000 * sent).toLocaleTimeString([], { hourCycle: "h23" });
  const row = el("li", {}, el("time.figures", {}, time), ...cells);
  $("log").prepend(row);
  $("log").children[MOST_ROWS]?.remove();
  return row;
}

const who = ({ body, source }) => `Person ${body}${manySources ? ` at ${source}` : ""}`;
const summary = (message) => `${who(message)} · ${Math.round(100 * message.confidence)}%`;

function start(message) {
  const [length, more] = [el("span.figures", {}, "now"), el("small", {}, summary(message))];
  const row = addRow(message, el("strong", {}, el("bdi", {}, message.label)), length, more);
  row.classList.add("acting");
  open.set(message.action, { row, length, more });
}

function end(message) {
  if (!open.has(message.action)) start(message);
  const { row, length, more } = open.get(message.action);
  open.delete(message.action);
  row.classList.remove("acting");
  write(length, `${(message.end - message.start).toFixed(1)} s`);
  write(more, [summary(message), REASONS[message.reason]].filter(Boolean).join(" · "));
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

on("event", (message) => HANDLERS[message.type]?.(message));
on("status", ({ actions, sources }) => {
  manySources = sources.length > 1;
  showCounts(Object.entries(actions).sort(([a], [b]) => a.localeCompare(b)));
});
on("run", () => {
  open.clear();
  $("log").replaceChildren();
});
