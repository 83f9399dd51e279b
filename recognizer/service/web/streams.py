"""Routes that give events and views: recent ones over HTTP, and new ones over WebSockets."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect

from recognizer.service.messages import DEFAULT_TOPICS
from recognizer.service.web.context import RunningDaemon

router = APIRouter(tags=["Events"])
sockets = APIRouter()


@router.get("/events")
async def list_events(daemon: RunningDaemon, after: int = 0) -> list[dict[str, Any]]:
    """The recent action messages whose `seq` is above `after`, oldest first."""
    return [message.fields for message in daemon.engine.relay.actions_after(after)]


@sockets.websocket("/events")
async def stream_events(
    socket: WebSocket,
    daemon: RunningDaemon,
    topic: Annotated[list[str] | None, Query()] = None,
    after: int | None = None,
) -> None:
    await _stream(socket, daemon.engine.relay.listen(tuple(topic or DEFAULT_TOPICS), after))


@sockets.websocket("/live")
async def stream_views(socket: WebSocket, source: str | None = None) -> None:
    await _stream(socket, socket.app.state.live_view.watch(source))


async def _stream(socket: WebSocket, texts: AsyncGenerator[str, None]) -> None:
    """Until the client leaves, which is noticed even while there is nothing to send."""

    async def send_all() -> None:
        async with aclosing(texts):
            with suppress(WebSocketDisconnect, RuntimeError):  # either, once the client has left
                async for text in texts:
                    await socket.send_text(text)

    await socket.accept()
    async with asyncio.TaskGroup() as group:
        sending = group.create_task(send_all())
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
        sending.cancel()
