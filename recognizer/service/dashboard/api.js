// The daemon's REST and WebSocket API. Paths are relative, so a proxy may add a prefix.

const TOKEN = "recognizer-token";

export const token = () => sessionStorage.getItem(TOKEN) ?? "";
export const keepToken = (text) => sessionStorage.setItem(TOKEN, text);

/** Throws an error with the daemon's reason, and with its `status` if it answered. */
async function request(method, path, body, signal) {
  const response = await fetch(path, {
    method,
    signal,
    headers: token() ? { Authorization: `Bearer ${token()}` } : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("the daemon does not answer")));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export async function call(method, path, body, signal) {
  const response = await request(method, path, body, signal);
  return response.status === 204 ? null : response.json();
}

export const get = (path, signal) => call("GET", path, undefined, signal);
export const getFile = async (path) => (await request("GET", path)).blob();

export function openSocket(path, query, receive) {
  const url = new URL(path, document.baseURI);
  url.protocol = url.protocol.replace("http", "ws");
  url.search = new URLSearchParams(token() ? [...query, ["token", token()]] : query);
  const socket = new WebSocket(url);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  return socket;
}
