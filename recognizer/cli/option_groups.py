"""Lets commands share a group of options, for which Typer has nothing of its own."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

Command = Callable[..., None]


def option_group(
    name: str, build: Callable[..., object], annotations: Mapping[str, Any]
) -> Callable[[Command], Command]:
    """A decorator that shows Typer several options in place of a command's parameter `name`.

    Args:
        build: Makes that parameter's value from the options. Its defaults are theirs.
        annotations: Each option's name, and its `Annotated[type, typer.Option(...)]`.
    """
    keyword, declared = inspect.Parameter.KEYWORD_ONLY, inspect.signature(build).parameters
    group = [declared[option].replace(annotation=kind) for option, kind in annotations.items()]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            value = build(**{option: given.pop(option) for option in annotations})
            command(**given, **{name: value})

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [each.replace(kind=keyword) for each in (*own, *group) if each.name != name]
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate
