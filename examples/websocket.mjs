// Prints each action. It needs no package: node websocket.mjs [HOST:PORT]
// Node 20 and 21 need --experimental-websocket. In a page, see --allow-origin.

const address = process.argv[2] ?? "127.0.0.1:8000";
const socket = new WebSocket(`ws://${address}/events?topic=action/`);
socket.onmessage = ({ data }) => {
  const event = JSON.parse(data);
  console.log(event.type, event.label, event.body);
};
socket.onerror = () => console.error(`no daemon answers at ${address}`);
