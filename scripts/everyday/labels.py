"""The labels of the shipped model."""

from skeleton_drivers import simulator

NAME = "everyday"
LABELS = tuple(sorted(simulator.ACTIONS))

ARM_LABELS = (
    *("clap", "drink", "hands_up", "phone", "punch", "raise_hand", "swipe_left", "swipe_right"),
    *("t_pose", "throw", "wave", "wave_both"),
)
BOUTS = "clap", "walk", "wave", "wave_both"
"""However often the body comes back to a pose, one of these is one action."""

EXCLUSIVE = ARM_LABELS, ("bend", "fall", "jump", "sit_down", "squat", "stand_up")
"""The arms do one thing at a time, and so does the trunk."""
