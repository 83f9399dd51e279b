// Notices, questions, and the request for the token.

import { keepToken, token } from "./api.js";
import { $, write } from "./dom.js";

const NOTICE_MS = { good: 4000, bad: 9000 };
let fading;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function notify(text, tone = "good") {
  const notice = $("notice");
  notice.className = tone;
  notice.togglePopover(false); // so that it comes back above any dialog
  notice.showPopover();
  write(notice, text);
  clearTimeout(fading);
  fading = setTimeout(() => notice.togglePopover(false), NOTICE_MS[tone]);
}

/** Wraps what a user sets off, so that a refusal is shown. */
export function attempt(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await action(event);
    } catch (error) {
      notify(sentence(error.message), "bad");
    }
  };
}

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

export async function askForToken() {
  $("gate-problem").hidden = !token();
  await answerTo($("gate"));
  keepToken($("token").validity.valid ? $("token").value.trim() : "");
  $("token").value = "";
}
