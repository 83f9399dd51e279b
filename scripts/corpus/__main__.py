"""Draws the spans of each class, and counts them: python -m scripts.corpus DATA OUT [SET...]"""

import sys
from collections import defaultdict
from pathlib import Path

from scripts.corpus import SETS, Labelled, labelled
from scripts.corpus.drawing import draw_sheet

_A_CLASS, _A_SHEET = 6, 24  # recordings


def _summary(examples: list[Labelled]) -> str:
    lengths = defaultdict(list)
    for span in (span for example in examples for span in example.spans):
        lengths[span.label].append(span.end - span.start)
    minutes = sum(example.recording.seconds for example in examples) / 60
    counts = (f"{label} {len(s)} ({sum(s) / 60:.1f})" for label, s in sorted(lengths.items()))
    return f"{minutes:.1f} minutes; spans (minutes): {', '.join(counts)}"


def main(data: str, out: str, *names: str) -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    for name in names or SETS:
        examples = labelled(Path(data), name)
        print(f"{name}: {_summary(examples)}")
        classes = defaultdict(list)
        for example in examples:
            classes[example.original_class].append(example)
        shown = [e for some in classes.values() for e in some[:: -(-len(some) // _A_CLASS)]]
        for sheet, first in enumerate(range(0, len(shown), _A_SHEET), 1):
            some = shown[first : first + _A_SHEET]
            titles = [f"{e.original_class}: {Path(e.recording.source).stem}" for e in some]
            draw_sheet(some, titles, Path(out, f"{name}-{sheet}.png"))


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(SETS):
        sys.exit(f"{__doc__}\nThe sets are {', '.join(SETS)}.")
    main(*sys.argv[1:])
