// The sensitivity sliders, and the thresholds that follow from them.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { $, el, list, write } from "./dom.js";
import { slider } from "./slider.js";

for (const input of document.querySelectorAll(".sensitivity input")) {
  const show = slider(
    input,
    "input",
    (sensitivity) => call("PUT", "sensitivity", { sensitivity }),
    (value) => write(input.nextElementSibling, value.toFixed(2)),
  );
  on("status", ({ sensitivity }) => show(sensitivity));
}

const showThresholds = list($("thresholds"), ([label]) => label, ([label]) => {
  const [bar, figure] = [el("progress", { ariaHidden: true }), el("span.quiet.figures")];
  const update = ([, threshold]) => write(figure, (bar.value = threshold).toFixed(2));
  return [el("li", {}, el("bdi.cut", { title: label }, label), bar, figure), update];
});

on("model", ({ thresholds }) => showThresholds(Object.entries(thresholds)));
