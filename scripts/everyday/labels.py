"""The labels of the shipped model."""

from skeleton_drivers import simulator

NAME = "everyday"
LABELS = tuple(sorted(simulator.ACTIONS))

ARM_LABELS = (
    *("clap", "drink", "hands_up", "phone", "punch", "raise_hand", "swipe_left", "swipe_right"),
    *("t_pose", "throw", "wave", "wave_both"),
)
REPEATED = (
    *("bend", "drink", "hands_up", "jump", "kick", "phone", "punch", "raise_hand", "squat"),
    *("t_pose", "throw"),
)
"""Each of these is over when the body is back where it began. A bout of waving is not."""

EXCLUSIVE = ARM_LABELS, ("bend", "fall", "jump", "sit_down", "squat", "stand_up")
"""The arms do one thing at a time, and so does the trunk."""
