"""The Berkeley MHAD column of Ofli et al. (2013). Nothing here is chosen on the test people."""

from functools import cache

from benchmarks import common
from benchmarks.papers import ofli, trials
from recognizer.methods.papers import settings as kinds

LAST_TRAINING_PERSON = 7
COLUMNS = [(sweep, classifier) for sweep in ofli.SWEEPS for classifier in ofli.CLASSIFIERS]
TABLE_1 = {  # for each column: the paper's accuracy, and the point of the sweep where it got that
    "smij-paper": [(93.10, 4, 50), (95.37, 6, 35), (94.54, 4, 40), (92.58, 6, 40)],
    "hmij": [(81.57, 3, 50), (82.57, 6, 50), (80.33, 4, 200), (88.77, 5, 50)],
    "hmw": [
        *[(75.82, "k-means", 50), (83.11, "k-means", 50)],
        *[(77.66, "k-means", 40), (84.23, "k-means", 40)],
    ],
    "ldsp": [(84.86,), (92.79,)] * 2,
}


def split(rate):
    clips = trials.clips("mhad/Mocap", rate)
    training = [clip for clip in clips if int(clip.person) <= LAST_TRAINING_PERSON]
    return training, [clip for clip in clips if int(clip.person) > LAST_TRAINING_PERSON]


@cache
def both(settings):
    runs = ofli.RUNS if isinstance(settings, kinds.HmwSettings) else 1
    figures = ofli.both(settings, *split(settings.rate), runs)
    return dict(zip(ofli.CLASSIFIERS, figures, strict=True))


def defaults():
    for method in [*TABLE_1, "smij"]:
        yield f"`{method}`", *(f"{f:.1f}" for f in both(kinds.SETTINGS[method]()).values())


def table_1():
    for method, cells in TABLE_1.items():
        ours, theirs = [], []
        for (sweep, classifier), (figure, *at) in zip(COLUMNS, cells, strict=True):
            settings = ofli.point(method, sweep, *at) if at else kinds.SETTINGS[method]()
            ours.append(f"{both(settings)[classifier]:.1f}")
            theirs.append(f"{figure:.2f} ({at[0]}/{at[1]})" if at else f"{figure:.2f}")
        yield f"`{method}`", *ours
        yield "the paper", *(cell.replace("k-means/", "") for cell in theirs)


def report() -> None:
    common.table("Berkeley MHAD: our defaults, %", ["Method", *ofli.CLASSIFIERS], defaults())
    headings = [f"{name}, {each}" for name in ("Segments", "Window") for each in ofli.CLASSIFIERS]
    common.table("Berkeley MHAD: Table 1, %", ["Method", *headings], table_1())
