"""A command's options from the environment and from a TOML file, which the environment beats."""

import difflib
import os
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import BeforeValidator, ValidationError, create_model
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from skeleton_drivers import InputError

_PREFIX = "RECOGNIZER_"
_LOOKS_MISSPELT = 0.75  # difflib's ratio; other programs may use the prefix too
_PATHS_OR_NAMES = {"model", "sources", "files"}
_SPACED = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)


class _Layers(BaseSettings):
    """Its constructor takes what the file says. Fields are in capitals, since `json` is taken."""

    model_config = SettingsConfigDict(
        validate_default=False,
        env_prefix=_PREFIX,
        env_ignore_empty=True,
        coerce_numbers_to_str=True,
    )

    @classmethod
    def settings_customise_sources(
        cls, *_: Any, **sources: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return sources["env_settings"], sources["init_settings"]


def configured(types: Mapping[str, Any], path: Path | None) -> dict[str, Any]:
    """The values that variables, or the file at `path`, give to the options with these `types`."""
    _check_variables(types)
    fields: dict[str, Any] = {
        name.upper(): (Annotated[kind, NoDecode, _SPACED] if _is_list(kind) else kind, None)
        for name, kind in types.items()
    }
    layers = create_model("Options", __base__=_Layers, **fields)
    try:
        values = layers(**_read(path, types) if path else {}).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).lower()
        variable = _PREFIX + name.upper()
        where = variable if variable in os.environ else f"{path}: {name.replace('_', '-')}"
        raise InputError(f"{where}: {first['msg'].lower()}, not {first['input']!r}") from None
    return {name.lower(): value for name, value in values.items()}


def _is_list(kind: Any) -> bool:
    return any(get_origin(each) is list for each in (kind, *get_args(kind)))


def _closest(name: str, known: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, known, 1, _LOOKS_MISSPELT)), None)


def _check_variables(known: Collection[str]) -> None:
    for variable in os.environ:
        name = variable.upper().removeprefix(_PREFIX).lower()
        meant = variable.upper().startswith(_PREFIX) and _closest(name, [*known, "config"])
        if meant and meant != name:
            raise InputError(f"{variable} is no setting; did you mean {_PREFIX}{meant.upper()}?")


def _read(path: Path, types: Mapping[str, Any]) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    values = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in types:
            meant = _closest(name, types)
            advice = f"did you mean {meant}?" if meant else f"use {', '.join(sorted(types))}"
            raise InputError(f"{path}: {key!r} is no setting; {advice.replace('_', '-')}")
        items = value if isinstance(value, list) else [value]
        if name == "zone":
            items = [",".join(map(str, items))]
        items = [_beside(path, name, types[name], item) for item in items]
        values[name.upper()] = items if _is_list(types[name]) or len(items) != 1 else items[0]
    return values


def _beside(config: Path, name: str, kind: Any, value: object) -> object:
    """A path in the file starts from the file's folder, wherever a supervisor starts us."""
    if not isinstance(value, str):
        return value
    path = str(config.parent / os.path.expanduser(value))  # noqa: PTH111 (it never raises)
    is_file = name in _PATHS_OR_NAMES and os.path.isfile(path)  # noqa: PTH113 (likewise)
    return path if is_file or Path in get_args(kind) else value
