// A stage that shows the watched source, or says why there is nobody on it.

import { on } from "./daemon.js";
import { attempt, sentence } from "./dialogs.js";
import { el, write } from "./dom.js";
import { playAgain, wasEnding } from "./replay.js";
import { Stage } from "./stage.js";
import { onWatchedView, watchedSource, wish } from "./watching.js";

const END = "End of the recording";
const OFFLINE = ["warn", "The daemon does not answer", "Reconnecting…"];
const OVER = ["", END, "The daemon has ended with it. Start the replay again to go back."];
const UNSUBSCRIBED = ["warn", "Waiting for a subscriber", "The replay starts when a program subscribes."];

/** [tone, title, explanation], or null while people are in view. */
function caption(status) {
  const { scene, state, detail, replay } = watchedSource(status);
  if (status.awaits_subscriber) return UNSUBSCRIBED;
  if (scene === "empty" && replay) return ["", "Nobody here", "No one is in view at this point."];
  if (scene === "empty") return ["", "Nobody here", "Frames are arriving, with no one in them."];
  if (scene !== "no_frames") return null;
  if (replay && (!detail || replay.paused)) return state === "ended" ? ["", END, ""] : null;
  const title = state === "waiting" ? "No frames from the sensor yet" : "The sensor has stopped";
  return ["bad", replay ? "The recording cannot be played" : title, sentence(detail)];
}

export function showScene(element) {
  const stage = new Stage(element, (body) => (wish.body = body));
  const [title, explanation, name] = [el("strong"), el("span.quiet"), el("bdi.source-name")];
  const again = el("button.primary", { type: "button", onclick: attempt(playAgain) }, "Play again");
  const cover = el("div.scene", { hidden: true, role: "status" }, title, explanation, again);
  element.append(cover, name);

  function explain(words) {
    cover.hidden = !words;
    if (!words) return;
    cover.className = `scene ${words[0]}`;
    write(title, words[1]);
    write(explanation, words[2]);
    again.hidden = words[1] !== END || words === OVER;
  }

  on("status", (status) => {
    explain(caption(status));
    write(name, watchedSource(status).source);
  });
  on("offline", () => {
    stage.show([]);
    explain(wasEnding() ? OVER : OFFLINE);
  });
  onWatchedView(({ people, person }) => {
    stage.show(people, person?.body);
    if (person) explain(null);
  });
}
