"""The options of every daemon, from the command line, the environment or a TOML file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_type_hints

import typer

from recognizer.cli import options
from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.option_groups import option_group
from recognizer.cli.sensors import Insecure, Keys
from recognizer.service.messages import DEFAULT_ADDRESS
from recognizer.service.outputs.event_log import log_files
from skeleton_drivers import InputError

if TYPE_CHECKING:
    from recognizer.service.settings import Settings


def _configure(context: typer.Context, path: Path | None) -> Path | None:
    """Runs before the other options are read, and gives them their defaults."""
    from recognizer.cli.config import configured

    types = {"sources": list[str]} | get_type_hints(context.command.callback)
    del types["config"]
    context.default_map = configured(types, path)
    return path


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


@dataclass(frozen=True)
class DaemonOptions:
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file of options. Variables such as RECOGNIZER_HTTP win over it.",
            envvar="RECOGNIZER_CONFIG",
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
    osc_continuous: Annotated[
        bool,
        _option(
            "Outputs",
            None,
            "Also send each person's values as OSC, at every decision.",
            "--osc-continuous",
        ),
    ] = False
    record: Annotated[
        Path | None,
        _option(
            "Outputs",
            "PATH",
            "Save the frames to a .skel file or into a folder. Nothing is replaced.",
        ),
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

    def settings(self, *, trial: bool, inputs: Sequence[str] = ()) -> "Settings":
        """A `trial`, which a demo or a replay is, leaves the default folder's saved state alone."""
        from recognizer.service.settings import Settings
        from recognizer.storage.files import models_folder
        from skeleton_drivers.security import Security

        if self.osc_continuous and not self.osc:
            raise InputError("--osc-continuous needs somewhere to send to: give --osc HOST:PORT")
        if self.log_events:
            if self.record and self.record.resolve() == self.log_events.resolve():
                raise InputError(f"--record and --log-events cannot both write {self.record}")
            for path in log_files(self.log_events):
                check_destination(path, Kind.EVENT_LOG, [*inputs, self.config, self.model])
        return Settings(
            publish=self.publish,
            http=self.http,
            models_dir=self.models_dir or models_folder(),
            remember=self.models_dir is not None or not trial,
            model=self.model,
            sensitivity=self.sensitivity,
            following=options.following(self.zone, self.single_person, self.mirror),
            osc=self.osc or (),
            osc_continuous=self.osc_continuous,
            record=self.record,
            log_events=self.log_events,
            security=Security(self.keys, self.insecure),
            token=self.token,
            allow_hosts=self.allow_host or (),
            allow_origins=self.allow_origin or (),
        )


with_daemon_options = option_group("options", DaemonOptions, DaemonOptions.__annotations__)
