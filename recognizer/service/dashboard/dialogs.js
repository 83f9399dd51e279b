// Notices, questions, and the request for the token.

import { keepToken, token } from "./api.js";
import { $, mention, write } from "./dom.js";

const NOTICE_MS = { good: 4000, bad: 9000 };
let fading;

/** With a capital, unless it begins with a name such as a file's. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*[ ,;])/, (first) => first.toUpperCase());

export function notify(text, tone = "good") {
  const notice = $("notice");
  notice.className = tone;
  notice.togglePopover(false); // so that it comes back above any dialog
  notice.showPopover();
  write(notice, text);
  clearTimeout(fading);
  fading = setTimeout(() => notice.togglePopover(false), NOTICE_MS[tone]);
}

/** Wraps what a user sets off, so that a refusal is shown and a press waits for the one before. */
export function attempt(action) {
  let busy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy) return;
    busy = event?.type === "submit" || event?.type === "click";
    try {
      await action(event);
    } catch (error) {
      notify(sentence(error.message), "bad");
    } finally {
      busy = false;
    }
  };
}

// The second click of a double click would undo the first, or hit what that has brought up.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not(.repeats), .check")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

export async function confirmed(question, verb) {
  write($("question-text"), question);
  write($("question-yes"), verb);
  return (await answerTo($("question"))) === "yes";
}

/**
 * Asks for a name until `use(name)` accepts it, or the user gives up. `effect(name)` gives the
 * verb on the button and a warning.
 */
export async function asked(title, proposed, effect, use) {
  const input = $("naming-name");
  write($("naming-title"), title);
  input.value = proposed;
  input.oninput = () => {
    const [verb, warning] = effect(input.value.trim());
    write($("naming-yes"), verb);
    mention($("naming-note"), warning);
  };
  input.oninput();
  $("naming-no").onclick = () => $("naming").close();
  $("naming").onsubmit = attempt(async () => {
    await use(input.value.trim());
    $("naming").close();
  });
  const answer = answerTo($("naming"));
  input.select();
  await answer;
}

export async function askForToken() {
  $("gate-problem").hidden = !token();
  await answerTo($("gate"));
  keepToken($("token").validity.valid ? $("token").value.trim() : "");
  $("token").value = "";
}
