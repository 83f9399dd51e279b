"""The process that trains. It imports what is heavy only once it has lowered its priority."""

from dataclasses import replace
from multiprocessing.connection import Connection
from typing import NamedTuple

from recognizer.service.teaching.processes import Progress, receive, send
from skeleton_drivers import Example

_IDLE_SECONDS = 600  # without a job, before the memory is given back


class Job(NamedTuple):
    """What to train.

    Attributes:
        base: The name and the file of a model to extend.
        about: Is added to the new model's.
        warnings: Those that are known beforehand.
    """

    examples: list[Example]
    either_hand: bool
    base: tuple[str, bytes] | None
    about: dict[str, str]
    warnings: list[str]


def main(daemon: Connection) -> bytes:
    """Does one `Job`, and gives the model's file."""
    if not daemon.poll():
        _warm_up()
    if not daemon.poll(_IDLE_SECONDS):
        raise SystemExit
    return _train(receive(daemon), daemon)


def _warm_up() -> None:
    """Compiles every kernel of training while the user is still performing."""
    from recognizer.training.train import train
    from skeleton_drivers.simulator import perform

    examples = [Example(perform(["circle"], seed=0).recording, "circle")]
    brief = {"effort": 0.1}
    train(examples, settings=brief, extend=train(examples, settings=brief))


def _train(job: Job, daemon: Connection) -> bytes:
    from recognizer.storage import model_from_bytes, model_to_bytes
    from recognizer.training.train import train

    model = train(
        job.examples,
        either_hand=job.either_hand,
        extend=model_from_bytes(job.base[1], job.base[0]) if job.base else None,
        progress=lambda stage, fraction: send(daemon, Progress(stage, fraction)),
    )
    return model_to_bytes(replace(model, about={**model.about, **job.about}))
