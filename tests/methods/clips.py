"""Simulated cut clips that every method can tell apart."""

from skeleton_drivers import Example
from skeleton_drivers.simulator import perform

LABELS = ("kick", "wave")


def clip(label, seed, **how):
    return perform([label], seed=seed, rest=0.3, **how).recording


def examples(labels=LABELS, people=4):
    return [
        Example(clip(label, seed), label, person=str(seed))
        for label in labels
        for seed in range(people)
    ]
