"""Prints our figures beside those of the two papers. Needs `RECOGNIZER_DATA`."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.papers import live, mhad, ofli, qi

PARTS = {
    "qi": qi.report,
    "ofli": ofli.report,
    "mhad": lambda _: mhad.report(),
    "streams": lambda _: live.streams(),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--pictures", type=Path, default=Path("docs/papers"), help="a folder")
    arguments = parser.parse_args()
    arguments.pictures.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        for part in arguments.only:
            PARTS[part](arguments.pictures)


if __name__ == "__main__":
    main()
