"""How often the posture is right, and the vertical found: `python -m benchmarks.posture`.

Settings were chosen on SmartFallMM's people 1, 5, 9... and CAD-60's odd people.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.common import data_set, examples, table
from benchmarks.posture import truth
from recognizer import Recognizer, load_model
from recognizer.core.events import BodyLeave, PostureChange
from recognizer.core.tracklets import turns
from scripts.corpus import labelled
from scripts.corpus.motion import ANKLES, SHOULDERS
from skeleton_drivers import Recording, Span
from skeleton_drivers.figure import to_standard

POSTURES = "standing", "sitting", "lying"
MOUNTINGS = {
    "On its side": ("z", 90),
    "Upside down": ("z", 180),
    "45° down": ("x", -45),
    "60° down": ("x", -60),
    "45° up": ("x", 45),
}
FLICKER = 1.0  # seconds within which a posture is taken back
FLEETING = 0.5  # or within which any other follows
ANKLE_HEIGHT = 0.08
MODEL = load_model("everyday")
Case = tuple[Recording, list[Span]]


def cases(name: str, development: bool = False) -> list[Case]:
    if name == "cad60":
        chosen = [e for e in examples(name) if (int(str(e.person)) % 2 == 1) == development]
        return [(e.recording, [*truth.cad60(e)]) for e in chosen]
    found = labelled(data_set(""), name)
    return [
        (e.recording, [*truth.smartfall(e, e.original_class)])
        for e in found
        if (int(str(e.person)) % 4 == 1) == development
    ]


def told(recording: Recording) -> list[tuple[float, str]]:
    """What a subscriber believes from each time on."""
    recognizer = Recognizer(MODEL)
    events = (event for frame in recording for event in recognizer.push(frame))
    changes = [e for e in events if isinstance(e, PostureChange | BodyLeave)]
    return [(0.0, "unknown"), *((e.time, e.label or "unknown") for e in changes)]


def scored(trial: list[Case]) -> tuple[Counter[tuple[str, str]], int, float]:
    """Frames by true and told posture; flickers; and the hours in which they were counted."""
    frames: Counter[tuple[str, str]] = Counter()
    flickers = 0
    for recording, spans in trial:
        changes = told(recording)
        starts, names = zip(*changes, strict=True)
        times, true = recording.times - recording.times[0], np.full(len(recording), "", object)
        for span in spans:
            true[(span.start <= times) & (times <= span.end)] = span.label
        given = np.array(names)[np.searchsorted(starts, times, "right") - 1]
        frames.update(zip(true, given.tolist(), strict=True))
        flickers += sum(
            end - start < (FLICKER if before == after else FLEETING)
            for ((_, before), (start, _)), (_, (end, after)) in pairwise(pairwise(changes[1:]))
        )
    return frames, flickers, sum(recording.seconds for recording, _ in trial) / 3600


def row(title: str, trial: list[Case]) -> list[object]:
    frames, flickers, hours = scored(trial)
    cells = []
    for posture in POSTURES:
        total = sum(count for (true, _), count in frames.items() if true == posture)
        right, unknown = frames[posture, posture], frames[posture, "unknown"]
        cells.append(f"{right / total:.3f} ({unknown / total:.3f})" if total else "")
    return [title, *cells, f"{flickers} in {60 * hours:.0f} min"]


def legless(case: Case) -> Case:
    """As from a sensor that sees a floor but no legs. The floor is where the person stands."""
    recording, spans = case
    poses, times = to_standard(recording.layout, recording.joints), recording.row_times
    stands = np.any(
        [(s.start <= times) & (times <= s.end) for s in spans if s.label == "standing"], axis=0
    )
    level = np.eye(3)
    if stands.any():
        poses = poses[stands]
        axis = (poses[:, SHOULDERS] - poses[:, ANKLES]).mean(axis=1)
        level = Rotation.align_vectors([0, 1, 0], np.nanmedian(axis, axis=0))[0].as_matrix().T
    floor = np.nanmedian((poses @ level)[:, ANKLES, 1].min(axis=1)) - ANKLE_HEIGHT
    legs = [name.endswith(("knee", "ankle", "foot")) for name in recording.layout.joints]
    joints = np.where(np.array(legs)[:, None], np.nan, recording.joints @ level)
    return replace(recording, joints=joints, floors=np.full(len(recording), floor)), spans


def mounted(recording: Recording, axis: str, degrees: float) -> Recording:
    turn = Rotation.from_euler(axis, degrees, degrees=True).as_matrix().astype(np.float32)
    return replace(recording, joints=recording.joints @ turn.T)


def tails(recording: Recording) -> Iterator[Recording]:
    """The next 20 s from each second on, so that people are first seen in every posture."""
    return (
        recording.part(at, min(at + 600, len(recording))) for at in range(0, len(recording), 30)
    )


def found_share(name: str, axis: str, degrees: float) -> str:
    up = Rotation.from_euler(axis, degrees, degrees=True).apply([0, 1, 0])
    found = [turns(mounted(each.recording, axis, degrees)) for each in examples(name)]
    last = [each[-1][1] if each else None for each in found]
    right = sum(turn is not None and (up @ turn)[1] > np.cos(np.radians(25)) for turn in last)
    return f"{right / len(found):.2f}"


def false_turns(name: str) -> list[object]:
    turned = [bool(turns(tail)) for each in examples(name) for tail in tails(each.recording)]
    return [name, len(turned), sum(turned)]


def main() -> None:
    falls, home = cases("smartfall"), cases("cad60")
    trials = {
        "SmartFallMM": falls,
        "CAD-60": home,
        "SmartFallMM, legs removed, floor given": [*map(legless, falls)],
        "CAD-60, legs removed, floor given": [*map(legless, home)],
    }
    headings = ["Data", *POSTURES, "Flickers"]
    table("Frames right (and not yet known)", headings, map(row, trials, trials.values()))
    sets = "utkinect", "precog", "kard"
    table(
        "Recordings, rotated, in which the vertical is found",
        ["Mounting", *sets],
        ([title, *(found_share(name, *how) for name in sets)] for title, how in MOUNTINGS.items()),
    )
    level = "smartfall", "cad60", "msr-daily", "hdm05", "cmu"
    table("Level sensors", ["Data", "Starts", "Wrongly turned"], map(false_turns, level))


if __name__ == "__main__":
    main()
