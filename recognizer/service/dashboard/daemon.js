// Stays in touch with the daemon, and tells the rest of the page what it hears.
//
//   run      it has started anew, or is heard for the first time
//   status   GET /status, twice a second
//   offline  it does not answer
//   model    GET /model, whenever the model or its thresholds may have changed
//   event    an action or body message
//   view     a message of /live

import { get, openSocket } from "./api.js";
import { askForToken } from "./dialogs.js";

const POLL_MS = 500;
const PATIENCE_MS = 5000;
const CAUGHT_UP = 100; // action messages from before the page opened

const news = new EventTarget();
const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));
export const on = (type, listener) => news.addEventListener(type, ({ detail }) => listener(detail));

let latest = null;
let seq = 0;
let events = null;
let views = null;

const isOpen = (socket) => socket && socket.readyState <= WebSocket.OPEN;

export async function refreshModel() {
  tell("model", await get("model", AbortSignal.timeout(PATIENCE_MS)));
}

function hearEvent(message) {
  if (message.run !== latest.run) return events.close();
  if (message.type.startsWith("action")) seq = message.seq;
  tell("event", message);
}

async function poll() {
  const status = await get("status", AbortSignal.timeout(PATIENCE_MS));
  const changed = ["run", "model", "sensitivity"].some((key) => status[key] !== latest?.[key]);
  if (changed || !isOpen(events)) await refreshModel();
  if (status.run !== latest?.run) {
    seq = Math.max(status.action_seq - CAUGHT_UP, 0);
    tell("run");
  }
  latest = status;
  tell("status", status);
  if (!isOpen(events)) events = openSocket("events", [["after", seq]], hearEvent);
  if (document.hidden) views?.close();
  else if (!isOpen(views)) views = openSocket("live", [], (view) => tell("view", view));
}

export async function connect() {
  for (;;) {
    try {
      await poll();
    } catch (error) {
      events?.close();
      views?.close();
      tell("offline");
      if (error.status === 401) {
        await askForToken();
        continue;
      }
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
