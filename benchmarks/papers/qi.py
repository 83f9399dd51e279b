"""The trials of Qi et al. (2018)."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import common
from benchmarks.papers import trials
from recognizer.methods.papers.settings import SparseOmpSettings, SparsePaperSettings
from recognizer.training.methods.papers.mirroring import mirror_in_place

# Tables V and VII, and the accuracy that the paper reports on each.
SUBSETS = {
    ("msr-action3d", "AS1", 81.90): """horizontal_arm_wave hammer forward_punch high_throw
        hand_clap bend tennis_serve pick_up_and_throw""",
    ("msr-action3d", "AS2", 83.04): """high_arm_wave hand_catch draw_x draw_tick draw_circle
        two_hand_wave forward_kick side_boxing""",
    ("msr-action3d", "AS3", 97.30): """high_throw forward_kick side_kick jogging tennis_swing
        tennis_serve golf_swing pick_up_and_throw""",
    ("msr-action3d", "overall", 86.81): "",
    ("msr-daily", "AS1", 68.33): "eat read_book write_on_paper use_laptop toss_paper walk",
    ("msr-daily", "AS2", 81.67): """drink call_on_cellphone use_vacuum_cleaner sit_still play_game
        lie_down_on_sofa""",
    ("msr-daily", "AS3", 86.00): "use_laptop cheer_up play_guitar stand_up sit_down",
    ("msr-daily", "overall", 68.75): "",
}
TABLE_I = {"msr-action3d": (15, 13), "msr-daily": (30, 23), "cad60": (30, 11)}  # Hz, and frames
CAD60 = 94.12, 90.18, 92.86
LEFT_HANDED = "3"
VARIANTS = "`sparse-paper`", "with the paper's settings", "`sparse-omp`"
EVERY_SEED = (
    ("msr-action3d", VARIANTS[0]),
    ("msr-daily", VARIANTS[0]),
    ("msr-action3d", VARIANTS[2]),
)


def variants(name):
    rate, frames = TABLE_I[name]
    theirs = {"patch": frames / rate, "variance": 0.99, "threshold": 0.02, "gamma": 0.01}
    return SparsePaperSettings(), SparsePaperSettings(rate=rate, **theirs), SparseOmpSettings()


def msr(matrices):
    for (name, subset, theirs), labels in SUBSETS.items():
        row = [name, subset, f"{theirs:.2f}"]
        for variant, settings in zip(VARIANTS, variants(name), strict=True):
            everything = trials.clips(name, settings.rate)
            shown = [clip for clip in everything if not labels or clip.label in labels.split()]
            seeds = common.SEEDS if not labels and (name, variant) in EVERY_SEED else [0]
            runs = [trials.confusion(settings, *trials.split(shown), seed) for seed in seeds]
            matrices.setdefault(f"{name} {subset}", (shown, runs[0]))
            row.append(trials.spread(runs))
        yield row


def cad60(matrices):
    yield "paper", *CAD60
    for variant, settings in zip(VARIANTS, variants("cad60"), strict=True):
        shown = [
            replace(clip, poses=mirror_in_place(clip.poses)) if clip.person == LEFT_HANDED else clip
            for clip in trials.clips("cad60", settings.rate)
        ]
        folds = [
            trials.confusion(
                settings,
                [clip for clip in shown if clip.person != person],
                [clip for clip in shown if clip.person == person],
            )
            for person in sorted({clip.person for clip in shown})
        ]
        matrices.setdefault("cad60", (shown, sum(folds)))
        precision, recall = (
            100 * np.mean([counts.diagonal() / counts.sum(axis).clip(1) for counts in folds])
            for axis in (0, 1)
        )
        yield variant, trials.spread([sum(folds)]), f"{precision:.1f}", f"{recall:.1f}"


def report(pictures: Path) -> None:
    matrices = {}
    common.table("Qi et al.: accuracy, %", ["Set", "Classes", "Paper", *VARIANTS], msr(matrices))
    common.table("Qi et al.: CAD-60, %", ["", "Accuracy", "Precision", "Recall"], cad60(matrices))
    trials.show_confusions(matrices, pictures / "sparse-confusions.png")
