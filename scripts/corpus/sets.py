"""Which rules apply to which class of each data set. A later rule covers an earlier one."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from scripts.corpus import arm_rules as arms
from scripts.corpus import body_rules as body
from scripts.corpus.intervals import Mark, excursions, overlap, padded
from scripts.corpus.motion import RATE, Motion
from skeleton_drivers import Example
from skeleton_drivers.examples import UNSURE

Rule = Callable[[Motion], Iterable[Mark]]


def _unsure(motion: Motion) -> Iterator[Mark]:
    yield Mark(UNSURE, slice(0, len(motion)))


def _doubted(rule: Rule, motion: Motion) -> Iterator[Mark]:
    return (Mark(UNSURE, frames) for _, frames in rule(motion))


def _jumping_jacks(motion: Motion) -> Iterator[Mark]:
    """One jump for each swing of the arms, which therefore is never background."""
    yield from _doubted(body.jumps, motion)
    yield from arms.lifts(motion)
    for frames in excursions(np.append(motion.rise.min(axis=1), -1), 0.6):
        yield Mark("jump", frames)


_CHORE = (body.stoops, body.bends)

# For each set, a pattern for the makers' classes and the rules for them. Every pattern that
# matches applies, after `walks`. What no rule marks is background.
_RULES: dict[str, dict[str, tuple[Rule, ...]]] = {
    "kard": {
        "horizontal_arm_wave": (arms.sweeps,),
        "high_arm_wave": (partial(arms.bout, "wave"),),
        "two_hand_wave": (partial(arms.bout, "wave_both"),),
        "high_throw": (partial(arms.bout, "throw"),),
        "hand_clap": (partial(arms.bout, "clap"),),
        "phone_call": (partial(arms.bout, "phone"),),
        "drink": (partial(arms.bout, "drink"),),
        "toss_paper|take_umbrella": (partial(_doubted, body.bends),),  # a lean to one side
        "forward_kick|side_kick": (body.kicks,),
        "bend": (body.bends,),
        "walk": (body.paces,),
        "sit_down|stand_up": (body.sits,),
    },
    "precog": {},
    "smartfall": {
        "drink": (arms.drinks,),
        "pick_up|jacket|step_up|sweep|wash_hands": _CHORE,
        "wave": (partial(arms.waves, "wave_both"),),
        "walk|sit_and_stand": (body.sits,),
        "fall_.*": (partial(_doubted, body.walks), body.falls),
    },
    "msrc12": {
        "lift_arms|wind_it_up|had_enough": (arms.held_poses,),
        "shoot": (partial(_doubted, arms.held_poses),),
        "duck": (body.squats,),
        "push_right": (arms.swipes,),
        "bow": (body.bends,),
        "throw": (arms.throws,),
        "beat_both": (arms.beats,),
        "kick": (body.kicks,),
    },
    "mhad": {
        "jump": (body.jumps,),
        "jumping_jacks": (_jumping_jacks,),
        "bend": (partial(_doubted, arms.held_poses), body.bends),
        "punch": (arms.punches,),
        "wave_two_hands": (partial(arms.waves, "wave_both"),),
        "wave_one_hand": (partial(arms.waves, "wave"),),
        "clap": (partial(arms.bout, "clap"),),
        "throw": (arms.throws,),
        "sit_and_stand|sit_down|stand_up": (body.sits,),
    },
    "uiprmd": {  # the arms are up throughout most leg exercises
        "squat": (_unsure, body.squats),
        "sit_to_stand": (_unsure, body.sits),
        "inline_lunge|side_lunge|leg_raise": (_unsure,),
        "hurdle_step|rotation": (partial(_doubted, arms.held_poses),),
        "abduction": (arms.lifts, arms.held_poses),
    },
    "cmu": {
        "(?!wash_|mop|laugh|.*drink|sit_on).*": (body.body_doubts, arms.arm_doubts),
        "wash_.*|mop.*|laugh": (body.stoops, partial(_doubted, body.bends)),
        "wash_windows": (arms.arm_doubts,),
        "(slow_|brisk_|navigate_)?walk(?!_to_run|_stealthily).*": (body.walks,),
        ".*drink.*": (arms.drinks,),
        "sit_on.*": (body.stoops, body.sits),
        "(forward_|high_)?jump(_balance|_up_.*)?": (body.jumps,),
        "bend_over.*": (body.bends,),
        "boxing": (_unsure, arms.punches),
        "front_kick|mawashigeri|yokogeri": (_unsure, body.kicks),
        "run.*|.*_run|playground.*|climb.*": (_unsure,),
        "punch_strike|empi|heian.*|oiduki|syutouuke|gedanbarai": (_unsure,),  # karate
    },
}
SETS = tuple(_RULES)

_PRECOG = {"punch": "punch", "kick": "kick", "fist": UNSURE, "strike": UNSURE}


def marks(name: str, original_class: str, example: Example, motion: Motion) -> Iterator[Mark]:
    """What is done in `example`, as the makers of the data set `name` published it."""
    given = [slice(round(s.start * RATE), round(s.end * RATE)) for s in example.spans]
    found = [*body.walks(motion)]
    for pattern, rules in _RULES[name].items():
        if re.fullmatch(pattern, original_class):
            found += [mark for rule in rules for mark in rule(motion)]
    if name == "precog":
        labels = (_PRECOG[span.label.rpartition("_")[2]] for span in example.spans)
        found += map(Mark, labels, given)
    if name != "msrc12":
        yield from found
        return
    given = [padded(frames, 1, 0) for frames in given]  # some tags come as the gesture ends
    if original_class in ("duck", "bow", "throw", "kick", "push_right"):  # a gesture that is missed
        sure = [frames for label, frames in found if label != UNSURE]
        yield from (Mark(UNSURE, g) for g in given if not any(overlap(g, s) for s in sure))
    for label, frames in found:
        tagged = label == "walk" or any(overlap(g, frames) for g in given)
        yield Mark(label if tagged else UNSURE, frames)
