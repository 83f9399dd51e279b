"""Rebuilds the shipped model. It needs the extra `build`, and about 6 GB of memory for each job."""

import argparse
from pathlib import Path

from recognizer.storage import SHIPPED, save_model
from scripts.corpus import SETS
from scripts.everyday.build import build
from scripts.everyday.labels import NAME

parser = argparse.ArgumentParser("python -m scripts.everyday", description=__doc__)
parser.add_argument("data", type=Path, help=f"a folder that holds {', '.join(SETS)}")
parser.add_argument("-o", "--output", type=Path, default=SHIPPED[NAME], help="the file to write")
parser.add_argument("--without", nargs="+", choices=SETS, default=(), help="sets to leave out")
parser.add_argument("--no-test-people", action="store_true", help="to be measured on them")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--jobs", type=int, default=2)

if __name__ == "__main__":
    given = parser.parse_args()
    model = build(given.data, given.seed, given.without, not given.no_test_people, given.jobs)
    save_model(model, given.output)
    print(f"Wrote {given.output}")
