"""Serves the dashboard's static files."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from recognizer.service.errors import MissingError
from recognizer.service.web.guard import STATIC

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parents[1] / "dashboard"
# Not `mimetypes`: Windows' registry often calls a script plain text, which no browser will run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {path.name: path for path in _FOLDER.iterdir() if path.suffix in _TYPES}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-cache",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def get_page() -> FileResponse:
    return await get_file("index.html")


@router.get(STATIC + "dashboard/{name}")
async def get_file(name: str) -> FileResponse:
    if not (path := _FILES.get(name)):
        raise MissingError(f"the dashboard has no file {name!r}")
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)
