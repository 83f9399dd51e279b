// Each source's health, rate and latency. Pressing one puts it on the stage.

import { on } from "./daemon.js";
import { $, counted, el, list, write } from "./dom.js";
import { watchedSource, wish } from "./watching.js";

const TONES = { waiting: "warn", running: "good", lost: "bad", ended: "" };

function makeSource({ source }) {
  const [badge, detail] = [el("span"), el("small.detail")];
  const measure = (name) => el("span.figures", {}, el("span"), el("small", {}, name));
  const measures = ["frames/s", "p99 latency", "in view"].map(measure);
  const heading = el("span.row", {}, el("bdi.grow", {}, source), badge);
  const onclick = () => (wish.source = source);
  const button = el("button", { onclick }, heading, ...measures, detail);
  const update = (now) => {
    button.ariaPressed = now.watched;
    badge.className = `badge ${TONES[now.state]}`;
    write(badge, now.replay?.paused && now.state !== "ended" ? "paused" : now.state);
    const latency = now.latency_ms && now.rate ? `${now.latency_ms.p99.toFixed(1)} ms` : "–";
    [now.rate.toFixed(1), latency, String(now.people.length)].forEach((text, index) =>
      write(measures[index].firstChild, text),
    );
    const remarks = [
      now.replay?.paused ? "" : now.detail,
      now.dropped && `${counted(now.dropped, "frame")} dropped`,
      now.bad_frames && `${counted(now.bad_frames, "frame")} refused`,
      now.recording?.error,
    ];
    write(detail, remarks.filter(Boolean).join(" · "));
  };
  return [el("li", {}, button), update];
}

const show = list($("sources"), ({ source }) => source, makeSource);

on("status", (status) => {
  const watched = watchedSource(status);
  show(status.sources.map((source) => ({ ...source, watched: source === watched })));
});
on("offline", () => {
  for (const badge of $("sources").querySelectorAll(".badge")) {
    badge.className = "badge";
    write(badge, "unknown");
  }
});
