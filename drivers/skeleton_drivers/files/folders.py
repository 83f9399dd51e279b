"""Finds the labelled examples that a path stands for."""

from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Example, check_label
from skeleton_drivers.files import elan
from skeleton_drivers.files.datasets import read_dataset
from skeleton_drivers.files.formats import RECORDING_SUFFIXES
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.labels import one_spelling, peopled_recording, read_labels, tidy
from skeleton_drivers.video import VIDEO_SUFFIXES

_HIDDEN = (".", "__", "~$")  # how such names start
_NOT_DATA = ("readme", "license", "licence", "notes")


def read_examples(path: str | Path, hints: Hints = NO_HINTS) -> list[Example]:
    """From a labels file, ELAN files, a data set's folder, or a subfolder for each label."""
    path, hints = Path(path), hints.for_files(several=True)
    if not path.is_dir():
        return read_labels(path, hints)
    if (path / "labels.csv").is_file():
        return _read_listed(path, hints)
    annotated = [file for file in sorted(path.iterdir()) if file.suffix.lower() == elan.SUFFIX]
    examples = [e for file in annotated if file.name[0] != "." for e in read_labels(file, hints)]
    examples = examples or read_dataset(path, hints) or _read_subfolders(path, hints)
    if not examples:
        raise InputError(
            f"{path} holds no examples; expected a labels.csv, ELAN files, or a subfolder of "
            "clips for each label"
        )
    return examples


def _subfolders(folder: Path) -> list[Path]:
    return [p for p in sorted(folder.iterdir()) if p.is_dir() and not p.name.startswith(_HIDDEN)]


def _clips(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in ("", *RECORDING_SUFFIXES, *VIDEO_SUFFIXES)
        and path.is_file()
        and path.stem.lower() not in _NOT_DATA
        and not any(part.startswith(_HIDDEN) for part in path.relative_to(folder).parts)
    ]


def _read_listed(folder: Path, hints: Hints) -> list[Example]:
    """A subfolder of clips that the labels file never names may be meant as a label."""
    examples = read_labels(folder / "labels.csv", hints)
    listed = {Path(example.recording.source).resolve() for example in examples}
    for subfolder in _subfolders(folder):
        if (clips := _clips(subfolder)) and listed.isdisjoint(map(Path.resolve, clips)):
            raise InputError(
                f"{folder / 'labels.csv'} names no file in {subfolder}; add rows for them, or give "
                "the labels file itself to leave them out"
            )
    return examples


def _read_subfolders(folder: Path, hints: Hints) -> list[Example]:
    subfolders = _subfolders(folder)
    labels = one_spelling(tidy(subfolder.name) for subfolder in subfolders)
    examples = []
    for subfolder in subfolders:
        label = check_label(labels[tidy(subfolder.name)])
        clips = _clips(subfolder)
        if not clips:
            raise InputError(
                f"{subfolder}: the label {label!r} has no examples "
                f"({', '.join(RECORDING_SUFFIXES)} or videos)"
            )
        examples += [Example(peopled_recording(clip, hints), label) for clip in clips]
    return examples
