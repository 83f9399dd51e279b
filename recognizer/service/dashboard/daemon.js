// Stays in touch with the daemon, and tells the rest of the page what it hears.
//
//   run      it has started anew, or is heard for the first time
//   status   GET /status, twice a second
//   tick     every two seconds: time to look for what another window has changed
//   offline  it does not answer
//   model    GET /model, whenever that has changed
//   event    an action or body message

import { get, openSocket } from "./api.js";
import { askForToken } from "./dialogs.js";

const POLL_MS = 500;
const POLLS_A_TICK = 4;
const PATIENCE_MS = 5000;
const CAUGHT_UP = 100; // action messages from before the page opened

const news = new EventTarget();
const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));
export const on = (type, listener) => news.addEventListener(type, ({ detail }) => listener(detail));

let latest = null;
let [polls, seq] = [0, 0];
let events = null;
let described = "";

export const isOpen = (socket) => socket && socket.readyState <= WebSocket.OPEN;

export async function refreshModel() {
  const model = await get("model", AbortSignal.timeout(PATIENCE_MS));
  if (described !== (described = JSON.stringify(model))) tell("model", model);
}

function hearEvent(message) {
  if (message.run !== latest.run) return events.close();
  if (message.type.startsWith("action")) seq = message.seq;
  tell("event", message);
}

async function poll() {
  const status = await get("status", AbortSignal.timeout(PATIENCE_MS));
  const changed = ["run", "model", "sensitivity"].some((key) => status[key] !== latest?.[key]);
  const due = changed || !isOpen(events) || ++polls % POLLS_A_TICK === 0;
  if (due) await refreshModel();
  if (status.run !== latest?.run) {
    seq = Math.max(status.action_seq - CAUGHT_UP, 0);
    tell("run", status.run);
  }
  latest = status;
  tell("status", status);
  if (due) tell("tick");
  if (!isOpen(events)) events = openSocket("events", [["after", seq]], hearEvent);
}

export async function connect() {
  for (;;) {
    try {
      await poll();
    } catch (error) {
      events?.close();
      tell("offline");
      if (error.status === 401) {
        await askForToken();
        continue;
      }
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
