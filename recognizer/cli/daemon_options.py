"""The options of every daemon, from the command line, the environment or a TOML file."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from recognizer.cli import options
from recognizer.cli.sensors import Insecure, Keys
from recognizer.service.messages import DEFAULT_ADDRESS
from skeleton_drivers import InputError

if TYPE_CHECKING:
    from recognizer.service.settings import Settings

_PREFIX = "RECOGNIZER"
_LOOKS_MISSPELT = 0.75  # difflib's ratio; other programs may use the prefix too
_LISTS = {"sources", "files", "osc", "allow_host", "allow_origin"}
_PATHS = {"models_dir", "record", "log_events", "keys", "skeleton"}
_PATHS_OR_NAMES = {"model", "sources", "files"}


def _configure(context: typer.Context, path: Path | None) -> Path | None:
    """Runs before the other options are read, and gives them their further sources."""
    known = {parameter.name or "" for parameter in context.command.params} | {"sources"}
    context.auto_envvar_prefix = _PREFIX
    for variable in os.environ:
        name = variable.upper().removeprefix(f"{_PREFIX}_").lower()
        ours = variable.upper().startswith(f"{_PREFIX}_")
        if ours and name not in known and (meant := _closest(name, known)):
            raise InputError(f"{variable} is no setting; did you mean {_PREFIX}_{meant.upper()}?")
    if path:
        context.default_map = _read_config(path, known - {"config"})
    return path


def _closest(name: str, known: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, known, 1, _LOOKS_MISSPELT)), None)


def _read_config(path: Path, known: Collection[str]) -> dict[str, object]:
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    config: dict[str, object] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in known:
            meant = _closest(name, known)
            advice = f"did you mean {meant}?" if meant else f"use {', '.join(sorted(known))}"
            raise InputError(f"{path}: {key!r} is no setting; {advice.replace('_', '-')}")
        values = value if isinstance(value, list) else [value]
        if name == "zone":
            values = [",".join(map(str, values))]
        if any(isinstance(each, dict | list) for each in values) or (
            len(values) != 1 and name not in _LISTS
        ):
            raise InputError(f"{path}: {key!r} takes a plain value, not {value!r}")
        texts = [_beside(path, name, str(each)) for each in values]
        config[name] = texts if name in _LISTS else texts[0]
    return config


def _beside(config: Path, name: str, text: str) -> str:
    """A path in the file starts from the file's folder, wherever a supervisor starts us."""
    path = str(config.parent / os.path.expanduser(text))  # noqa: PTH111 (it never raises)
    is_file = name in _PATHS_OR_NAMES and os.path.isfile(path)  # noqa: PTH113 (likewise)
    return path if name in _PATHS or is_file else text


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


@dataclass(frozen=True)
class DaemonOptions:
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file of options. Variables such as RECOGNIZER_HTTP win over it.",
            envvar=f"{_PREFIX}_CONFIG",
            is_eager=True,
            callback=_configure,
        ),
    ] = None
    model: Annotated[
        str | None,
        _option("Model", "M", "A file or a name. By default the last one swapped in, or everyday."),
    ] = None
    models_dir: Annotated[
        Path | None,
        _option("Model", "FOLDER", "For uploaded models. By default in your user's data folder."),
    ] = None
    sensitivity: Annotated[
        float | None, _option("Model", "0..1", "Higher fires more readily; 0.5 is as trained.")
    ] = None
    zone: options.ZoneText = None
    single_person: options.SinglePerson = False
    mirror: options.Mirror = False
    publish: Annotated[str, _option("Outputs", "ADDRESS", "For ZeroMQ.")] = DEFAULT_ADDRESS
    http: Annotated[
        str, _option("Outputs", "HOST:PORT", "For REST, WebSockets and the dashboard.")
    ] = "127.0.0.1:8000"
    osc: Annotated[
        list[str] | None, _option("Outputs", "HOST:PORT", "Send OSC there. May be repeated.")
    ] = None
    record: Annotated[
        Path | None,
        _option("Outputs", "PATH", "Save the frames to a new .skel file, or into a folder."),
    ] = None
    log_events: Annotated[
        Path | None, _option("Outputs", "FILE", "Keep a rotating history of events.")
    ] = None
    json: options.Json = False
    log_level: Annotated[
        Literal["info", "warning", "error"], _option("Outputs", None, "The least to log.")
    ] = "info"
    log_json: Annotated[bool, _option("Outputs", None, "Log as JSON Lines.", "--log-json")] = False
    token: Annotated[
        str | None,
        _option("Access", "TEXT", "HTTP asks for it. RECOGNIZER_TOKEN hides it from other users."),
    ] = None
    allow_host: Annotated[
        list[str] | None, _option("Access", "NAME", "A name that HTTP answers to. May be repeated.")
    ] = None
    allow_origin: Annotated[
        list[str] | None, _option("Access", "URL", "A site that may call the API. May be repeated.")
    ] = None
    keys: Keys = None
    insecure: Insecure = False

    def settings(self, *, trial: bool) -> "Settings":
        """A `trial`, which a demo or a replay is, leaves the default folder's memory alone."""
        from recognizer.service.settings import Settings
        from recognizer.storage.files import models_folder
        from skeleton_drivers.security import Security

        return Settings(
            publish=self.publish,
            http=self.http,
            models_dir=self.models_dir or models_folder(),
            remember=self.models_dir is not None or not trial,
            model=self.model,
            sensitivity=self.sensitivity,
            following=options.following(self.zone, self.single_person, self.mirror),
            osc=self.osc or (),
            record=self.record,
            log_events=self.log_events,
            security=Security(self.keys, self.insecure),
            token=self.token,
            allow_hosts=self.allow_host or (),
            allow_origins=self.allow_origin or (),
        )


def with_daemon_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `DaemonOptions` in place of a first parameter `options`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        shared = {field.name: given.pop(field.name) for field in fields(DaemonOptions)}
        command(options=DaemonOptions(**shared), **given)

    _, *own = inspect.signature(command).parameters.values()
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in (*own, *inspect.signature(DaemonOptions).parameters.values())
    ]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
