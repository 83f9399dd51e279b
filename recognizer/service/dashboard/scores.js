// One small chart a label: the watched person's last seconds of scores, against the threshold.

import { blank, trace } from "./canvas.js";
import { on } from "./daemon.js";
import { $, el, list, write } from "./dom.js";
import { onWatchedView } from "./watching.js";

const SECONDS = 8;
const LONGEST_STEP = 0.25; // seconds; the charts stand still while the person's pose does
const MOST_CHARTS = 24;
const MARGIN = 3; // pixels

let shown = { model: null, body: null, pose: "", sent: 0 };
let samples = [];

function draw(canvas, label, threshold) {
  const surface = blank(canvas);
  if (!surface) return;
  const { pen, width, height, colours } = surface;
  const level = (score) => height - 1 - score * (height - 1 - MARGIN);
  const now = samples.at(-1)?.time;
  const points = samples.map(({ time, scores }) => [
    width * (1 - (now - time) / SECONDS),
    level(scores[label]),
  ]);
  pen.fillStyle = `${colours.accent}38`;
  pen.beginPath();
  points.forEach(([x], index) => {
    if (index && samples[index].label === label) pen.rect(x, 0, points[index - 1][0] - x, height);
  });
  pen.fill();

  pen.strokeStyle = colours.quiet;
  pen.setLineDash([2, 4]);
  trace(pen, [[0, level(threshold)], [width, level(threshold)]]);
  pen.stroke();
  pen.setLineDash([]);
  pen.strokeStyle = colours.accent;
  pen.lineWidth = 1.5;
  trace(pen, points);
  pen.stroke();
}

function makeChart({ label }) {
  const [figure, canvas] = [el("span.quiet.figures"), el("canvas", { ariaHidden: true })];
  const chart = el("li", {}, el("bdi.cut", {}, label), figure, canvas);
  const update = ({ threshold, person }) => {
    write(figure, person ? person.scores[label].toFixed(2) : "–");
    chart.title = `${label} fires at ${threshold.toFixed(2)}`;
    chart.classList.toggle("acting", person?.label === label);
  };
  return [chart, update];
}

function remember({ model, thresholds, sent, person }) {
  const identity = JSON.stringify([model, Object.keys(thresholds)]);
  if (identity !== shown.model || (person && person.body !== shown.body)) samples = [];
  const pose = String(person?.pose);
  if (person && pose !== shown.pose) {
    const time = (samples.at(-1)?.time ?? 0) + Math.min(sent - shown.sent, LONGEST_STEP);
    samples = samples.filter((sample) => sample.time > time - SECONDS);
    samples.push({ time, scores: person.scores, label: person.label });
    shown.sent = sent;
  }
  Object.assign(shown, { model: identity, body: person?.body ?? shown.body, pose });
}

/** In the model's order. Of very many, those that have lately scored highest. */
function charted(labels) {
  if (labels.length <= MOST_CHARTS) return labels;
  const peak = (label) => Math.max(0, ...samples.map(({ scores }) => scores[label]));
  const ranked = labels.map((label) => [peak(label), label]).sort(([a], [b]) => b - a);
  const best = new Set(ranked.slice(0, MOST_CHARTS).map(([, label]) => label));
  return labels.filter((label) => best.has(label));
}

const showCharts = list($("scores"), ({ label }) => label, makeChart);

onWatchedView((view) => {
  const { thresholds, person } = view;
  remember(view);
  const whose = samples.length ? `Person ${shown.body}, last ${SECONDS} s` : "Nobody yet";
  write($("scores-of"), `${whose} · fires above the dotted line`);
  const labels = charted(Object.keys(thresholds));
  showCharts(labels.map((label) => ({ label, threshold: thresholds[label], person })));
  // Only now, since each change of text would make the next chart's size be worked out again.
  const canvases = $("scores").querySelectorAll("canvas");
  labels.forEach((label, index) => draw(canvases[index], label, thresholds[label]));
});
on("offline", () => $("scores").querySelector(".acting")?.classList.remove("acting"));
