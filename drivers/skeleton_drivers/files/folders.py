"""Finds the labelled examples that a path stands for."""

from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Example, check_label
from skeleton_drivers.files.datasets import read_dataset
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.labels import one_spelling, peopled_recording, read_labels, tidy

_SUFFIXES = (".skel", ".csv", ".tsv", ".txt", ".json", ".skeleton", ".bvh", ".amc")
_NOT_DATA = (".", "__", "~$", "readme", "licen", "notes")  # how such names start


def read_examples(path: str | Path, hints: Hints = NO_HINTS) -> list[Example]:
    """From a labels file, a public data set's folder, or a folder with one subfolder a label."""
    path = Path(path)
    if not path.is_dir():
        return read_labels(path, hints)
    if (path / "labels.csv").is_file():
        return read_labels(path / "labels.csv", hints)
    examples = read_dataset(path, hints) or _read_subfolders(path, hints)
    if not examples:
        raise InputError(
            f"{path} holds no examples; expected a labels.csv, or a subfolder of clips for each "
            "label"
        )
    return examples


def _read_subfolders(folder: Path, hints: Hints) -> list[Example]:
    subfolders = [
        path
        for path in sorted(folder.iterdir())
        if path.is_dir() and not path.name.startswith((".", "__"))
    ]
    labels = one_spelling(tidy(subfolder.name) for subfolder in subfolders)
    examples = []
    for subfolder in subfolders:
        label = check_label(labels[tidy(subfolder.name)])
        clips = [
            path
            for path in sorted(subfolder.rglob("*"))
            if path.suffix.lower() in _SUFFIXES
            and not path.name.lower().startswith(_NOT_DATA)
            and not any(part.startswith(".") for part in path.relative_to(subfolder).parts)
        ]
        if not clips:
            raise InputError(
                f"{subfolder}: the label {label!r} has no examples ({', '.join(_SUFFIXES)})"
            )
        examples += [Example(peopled_recording(clip, hints), label) for clip in clips]
    return examples
