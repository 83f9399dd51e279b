// A stage that shows the watched source, or says why there is nobody on it.

import { on } from "./daemon.js";
import { sentence } from "./dialogs.js";
import { el, write } from "./dom.js";
import { Stage } from "./stage.js";
import { onWatchedView, watchedSource, wish } from "./watching.js";

const OFFLINE = ["warn", "The daemon does not answer", "Reconnecting…"];

/** [tone, title, explanation], or null while people are in view. */
function caption({ scene, state, detail, replay }) {
  if (scene === "empty") return ["", "Nobody here", "Frames are arriving, with no one in them."];
  if (scene !== "no_frames") return null;
  if (replay && !detail) return state === "ended" ? ["", "End of the recording", ""] : null;
  const title = state === "waiting" ? "No frames from the sensor yet" : "The sensor has stopped";
  return ["bad", replay ? "The recording cannot be played" : title, sentence(detail)];
}

export function showScene(element) {
  const stage = new Stage(element, (body) => (wish.body = body));
  const [title, explanation] = [el("strong"), el("span.quiet")];
  const cover = el("div.scene", { hidden: true, role: "status" }, title, explanation);
  element.append(cover);

  function explain(words) {
    cover.hidden = !words;
    if (!words) return;
    cover.className = `scene ${words[0]}`;
    write(title, words[1]);
    write(explanation, words[2]);
  }

  on("status", (status) => explain(caption(watchedSource(status))));
  on("offline", () => {
    stage.show([]);
    explain(OFFLINE);
  });
  onWatchedView(({ people, person }) => {
    stage.show(people, person?.body);
    if (person) explain(null);
  });
}
