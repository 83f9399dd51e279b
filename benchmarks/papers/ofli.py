"""The trials of Ofli et al. (2013)."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import common
from benchmarks.papers import trials
from recognizer.methods.papers import settings as kinds
from recognizer.methods.papers.classifiers import Nearest
from recognizer.methods.papers.galleries import gallery_of
from recognizer.training.methods.papers.clips import fit_duels
from recognizer.training.methods.papers.encoders import fit_encoder

SETS = {"HDM05": "hdm05", "MSR Action3D": "msr-action3d"}
LEFT_OUT = "bend", "golf_swing", "pick_up_and_throw"  # of MSR Action3D
CLASSIFIERS = "1-NN", "SVM"
COLUMNS = [f"{name}, {classifier}" for name in SETS for classifier in CLASSIFIERS]
SWEEPS = {"segments": range(5, 55, 5), "segment": (40, 50, 67, 100, 167, 200, 250, 333)}
TOPS = range(1, 7)
CLUSTERINGS = "k-means", "k-medoids"
RUNS, SWEEP_RUNS = 20, 2
TABLE_1 = {
    "segments": {
        "smij-paper": (85.88, 81.92, 30.72, 33.99),
        "hmij": (76.27, 75.71, 35.29, 37.91),
        "hmw": (74.60, 81.10, 22.09, 25.00),
        "ldsp": (67.80, 70.62, 28.76, 33.33),
    },
    "segment": {
        "smij-paper": (91.53, 89.27, 32.68, 33.33),
        "hmij": (73.45, 78.53, 35.95, 41.18),
        "hmw": (77.37, 79.32, 22.32, 27.65),
        "ldsp": (67.80, 70.62, 28.76, 33.33),
    },
}
TABLE_5 = {
    "smij-paper": ({"top": 4, "segment": 0.167}, "85.2 / 88.0"),
    "hmij": ({"top": 4, "segment": 0.167}, "70.4 / 70.4"),
    "hmw": ({"segment": 0.167, "measure": "variance"}, "68.3 / 71.9"),
    "ldsp": ({}, "76.1 / 85.9"),
    "smij": ({}, ""),
}
SHARED = {
    "sitDown": "sit_down",
    "standUp": "stand_up",
    "pickUp": "bend",
    "waveHands": "two_hand_wave",
    "clapHands": "hand_clap",
    "throw": "high_throw",
    "walk": "walk",
}


def split(name, rate):
    return trials.split([c for c in trials.clips(SETS[name], rate) if c.label not in LEFT_OUT])


def both(settings, training, test, runs=1):
    """The accuracy of 1-NN and of the SVM, which share their distances, as a mean of runs."""
    labels, sizes = np.unique([clip.label for clip in training], return_counts=True)
    truth = labels.searchsorted([clip.label for clip in test])
    figures = []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        encoder = fit_encoder(settings, [[clip.poses for clip in training]], rng)
        codes = [encoder.whole(clip.poses) for clip in training + test]
        gallery = gallery_of(settings, codes[: len(training)])
        within, across = np.split([gallery.distances(code) for code in codes], [len(training)])
        pair = Nearest(gallery, sizes), fit_duels(settings, gallery, sizes, within)
        figures.append([[each.decide(row).argmax() for row in across] == truth for each in pair])
    return 100 * np.mean(figures, axis=(0, 2))


def defaults():
    for method in TABLE_5:
        settings, runs = kinds.SETTINGS[method](), RUNS if method == "hmw" else 1
        figures = [f for name in SETS for f in both(settings, *split(name, settings.rate), runs)]
        chosen = CLASSIFIERS[settings.classifier == "svm"]
        yield f"`{method}`", chosen, *(f"{figure:.1f}" for figure in figures)


def point(method, sweep, series, value):
    """The settings of a point of Figure 5 or 6, with the paper's variance as the measure."""
    given = {sweep: value / 1000 if sweep == "segment" else value, "measure": "variance"}
    return kinds.SETTINGS[method](**given, **{"clustering" if method == "hmw" else "top": series})


def trial(method, name, sweep, series, value, runs):
    settings = point(method, sweep, series, value)
    return both(settings, *split(name, settings.rate), runs if method == "hmw" else 1)


def swept(method, name, sweep, axes):
    """Draws a sweep, and gives the best of each classifier."""
    lines, values = CLUSTERINGS if method == "hmw" else TOPS, SWEEPS[sweep]
    grid = np.array([[trial(method, name, sweep, s, v, SWEEP_RUNS) for v in values] for s in lines])
    for series, figures in zip(lines, grid, strict=True):
        label = series if method == "hmw" else f"N = {series}"
        (line,) = axes.plot(values, figures[:, 1], label=label)
        axes.plot(values, figures[:, 0], ":", color=line.get_color())
    axes.set(title=f"{method}, {name}", xlabel=sweep if sweep == "segments" else "window, ms")
    for column in range(len(CLASSIFIERS)):
        line, place = np.unravel_index(grid[..., column].argmax(), grid.shape[:2])
        best = trial(method, name, sweep, lines[line], values[place], RUNS)[column]
        yield f"{best:.1f} ({lines[line]}/{values[place]})"


def table_1(sweep, path):
    figure = Figure((11, 5.6), dpi=80, layout="constrained")
    plots = figure.subplots(len(SETS), 3, sharey="row")
    for column, (method, theirs) in enumerate(TABLE_1[sweep].items()):
        ours = []
        for row, name in enumerate(SETS):
            if method == "ldsp":
                settings = kinds.LdspSettings()
                ours += [f"{figure:.1f}" for figure in both(settings, *split(name, settings.rate))]
            else:
                ours += swept(method, name, sweep, plots[row, column])
        yield f"`{method}`", *ours
        yield "the paper", *(f"{figure:.2f}" for figure in theirs)
    for axes in plots[0, 1:]:
        axes.legend(ncols=2, fontsize="small")
    figure.supylabel("accuracy, %: SVM solid, 1-NN dotted")
    trials.save(figure, path)


def across_sets():
    for method, (given, theirs) in TABLE_5.items():
        settings = kinds.SETTINGS[method](**given)
        kard = [c for c in trials.clips("kard", settings.rate) if c.label in SHARED.values()]
        others = [c for c in trials.clips("utkinect", settings.rate) if c.label in SHARED]
        others = [replace(clip, label=SHARED[clip.label]) for clip in others]
        others.sort(key=lambda clip: clip.label)
        pairs = (trials.split(kard)[0], others), trials.split(kard), trials.split(others)
        figures = (both(settings, *pair, RUNS if method == "hmw" else 1) for pair in pairs)
        yield f"`{method}`", *(f"{nearest:.1f} / {svm:.1f}" for nearest, svm in figures), theirs


def report(pictures: Path) -> None:
    common.table("Ofli et al.: our defaults, %", ["Method", "Default", *COLUMNS], defaults())
    for part, sweep, name in ("a", "segments", "segments"), ("b", "segment", "windows"):
        rows = table_1(sweep, pictures / f"smij-{name}.png")
        common.table(f"Ofli et al.: Table 1{part}, %", ["Method", *COLUMNS], rows)
    headings = ["KARD → UTKinect", "KARD alone", "UTKinect alone", "Paper: MHAD → HDM05"]
    common.table("Ofli et al.: Table 5, 1-NN / SVM, %", ["Method", *headings], across_sets())
    matrices = {}
    for method, name in [*(("smij-paper", name) for name in SETS), ("smij", "MSR Action3D")]:
        settings = kinds.SETTINGS[method]()
        training, test = split(name, settings.rate)
        matrices[f"{method}, {name}"] = test, trials.confusion(settings, training, test)
    trials.show_confusions(matrices, pictures / "smij-confusions.png")
