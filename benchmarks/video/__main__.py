"""Measures the tracker on the public videos. Needs `RECOGNIZER_DATA` and the extra `video`."""

import argparse

from benchmarks.video import agreement, errors, falls
from skeleton_models import DEFAULT

PARTS = {
    "agreement": agreement.main,
    "errors": errors.main,
    "falls": lambda: falls.main(arguments.model),
}

parser = argparse.ArgumentParser("python -m benchmarks.video", description=__doc__)
parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
parser.add_argument("--model", default=DEFAULT, help="for the falls: a file or a name")
arguments = parser.parse_args()
for part in arguments.only:
    PARTS[part]()
