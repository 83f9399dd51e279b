"""Draws the README's animation: simulated people, and all that the shipped model says of them.

The recognizer gets nothing but their joints. Run `python -m scripts.animation`.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product, repeat
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from recognizer import Recognizer, load_model
from recognizer.core.body import HEAD, NECK
from recognizer.core.events import ActionEnd, ActionStart, Event, PostureChange
from recognizer.core.person import Person
from skeleton_drivers import STANDARD, Frame
from skeleton_drivers.simulator import perform
from skeleton_models import DEFAULT

_SECONDS, _RATE, _EVERY = 11.5, 30, 3  # a picture for every third frame
# Each person's script, seconds of rest, and x in metres.
_CAST = [
    (["squat", "squat", "squat", "swipe_left"], 0.45, -0.85),
    (["wave", "kick", "sit_down", "clap"], 0.5, 0.85),
]
_DISTANCE, _SEED = 2.5, 1
_LIMBS = [[3, 6, 12, 9, 3], [3, 4, 5], [6, 7, 8], [9, 10, 11], [12, 13, 14], [HEAD, NECK]]
_VIEW = np.array([[1, 0], [0, 1], [0.45, 0.1]])  # a little from one side and above, to show depth

_WIDTH, _HEIGHT, _DPI, _SHADES = 800, 330, 100, 5
_STAGE, _FLOOR, _PIXELS_A_METRE = 400, 64, 108
_LINES, _LINE_HEIGHT, _BAR = 14, 20, 110
_PAGE, _CARD, _TRACK = "#10161e", "#1b232d", "#29333f"
_TEXT, _QUIET, _ACTIVE, _AMBER = "#e7edf3", "#93a2b3", "#3ddbb8", "#ffc247"


def _frames() -> Iterator[Frame]:
    """Somebody whose script is over holds still."""
    lives = []
    for seed, (script, rest, x) in enumerate(_CAST, _SEED):
        stream = perform(script, seed=seed, rate=_RATE, rest=rest, position=(x, _DISTANCE))
        lives.append(chain(stream.recording.joints, repeat(stream.recording.joints[-1])))
    ids = tuple(range(1, len(lives) + 1))
    for index, joints in enumerate(islice(zip(*lives, strict=True), round(_SECONDS * _RATE))):
        yield Frame(index / _RATE, STANDARD, ids, np.array(joints))


def _line(event: Event) -> tuple[str, str] | None:
    """The text and the colour of an event in the list."""
    match event:
        case ActionStart():
            detail, colour = f"count {event.count}", _ACTIVE
        case ActionEnd():
            detail, colour = "" if event.match is None else f"match {event.match:.2f}", _QUIET
        case PostureChange():
            detail, colour = "", _AMBER
        case _:
            return None
    return f"{event.time:4.1f}  {event.body:<6}{event.type:13}{event.label:11}{detail}", colour


def _draw_person(axes: Axes, person: Person, x: float, ground: float) -> None:
    points = (person.pose - [x, ground, _DISTANCE]) @ _VIEW * _PIXELS_A_METRE
    middle = _STAGE / 2 + x * _PIXELS_A_METRE
    points += [middle, _FLOOR]
    colour = _ACTIVE if person.label else _QUIET
    for limb in _LIMBS:
        axes.plot(*points[limb].T, color=colour, linewidth=3, solid_capstyle="round")
    axes.plot(*points[HEAD], "o", color=colour, markersize=15)

    caption = f"body {person.body}: {person.posture or '…'}"
    axes.text(middle, _HEIGHT - _LINE_HEIGHT, caption, color=_TEXT, size=10, ha="center")
    ends = np.array([-0.5, 0.5]) * _BAR + middle
    axes.plot(ends, [14, 14], color=_TRACK, linewidth=5, solid_capstyle="butt")
    if person.label:
        name = person.label + f" ×{person.count}" * (person.count > 1)
        axes.text(middle, 25, name, color=_ACTIVE, size=13, weight="bold", ha="center")
        done = ends[0], ends[0] + _BAR * person.progress[person.label]
        axes.plot(done, [14, 14], color=_ACTIVE, linewidth=5, solid_capstyle="butt")


def _picture(people: Sequence[Person], events: Sequence[Event], ground: float) -> Image.Image:
    figure = Figure((_WIDTH / _DPI, _HEIGHT / _DPI), _DPI, facecolor=_PAGE)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(0, _HEIGHT))
    axes.set_axis_off()
    axes.axvspan(_STAGE, _WIDTH, color=_CARD)
    for person, (_, _, x) in zip(people, _CAST, strict=True):
        _draw_person(axes, person, x, ground)
    lines = [("time  body  event", _TEXT), *[*filter(None, map(_line, events))][-_LINES:]]
    for row, (text, colour) in enumerate(lines, 1):
        y = _HEIGHT - row * _LINE_HEIGHT
        axes.text(_STAGE + 14, y, text, color=colour, size=9.5, family="monospace")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _palette() -> Image.Image:
    """Each ink, and the shades by which its edges blend into each background."""
    shades = [
        np.linspace(to_rgb(background), to_rgb(ink), _SHADES)
        for background, ink in product((_PAGE, _CARD), (_TRACK, _TEXT, _QUIET, _ACTIVE, _AMBER))
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.rint(255 * np.array(shades)).astype(np.uint8).tobytes())
    return palette


def animate(output: Path) -> list[Event]:
    """Writes the GIF, and returns the events that it shows."""
    recognizer, frames = Recognizer(load_model(DEFAULT)), list(_frames())
    ground = float(frames[0].joints[..., 1].min())
    events: list[Event] = []
    pictures = []
    for index, frame in enumerate(frames):
        events += recognizer.push(frame)
        if index % _EVERY == _EVERY - 1:
            pictures.append(_picture(recognizer.people(), events, ground))
    # With one palette and no dithering, a picture stores only what has changed.
    palette = _palette()
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(output, save_all=True, append_images=rest, duration=1000 * _EVERY / _RATE, loop=0)
    return events


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m scripts.animation", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/demo.gif"))
    for text, _ in filter(None, map(_line, animate(parser.parse_args().output))):
        print(text)
