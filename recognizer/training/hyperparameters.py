"""The numbers that shape training streams, for any method. A `Recipe` holds them all.

Users set none of these. A method's own parameters, which `--set` gives, are in its trainer.
"""

from dataclasses import dataclass
from math import radians

Range = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Perturbation:
    """How another person, before another sensor, differs.

    Each copy draws a *strength* from 0 to `strength`. Most of the other numbers are standard
    deviations at a strength of 1, in radians, metres or the logarithm of a ratio.
    """

    strength: float = 1.7
    mildness: float = 1.3  # above 1, most copies are mild and a few are strong
    # Timing
    tempo: float = 0.55  # the most by which the logarithm of the speed changes
    unevenness: float = 0.2  # of that logarithm, from moment to moment
    hold_chance: float = 0.4  # that a held pose is drawn out
    hold_seconds: float = 4.0  # and by how much at most
    # Style and build
    amplitude: float = 0.1  # of a limb's swing
    bone_bias: float = 0.09  # by which a bone points elsewhere throughout
    bone_wobble: float = 0.05  # and from moment to moment
    wobble_seconds: float = 0.6
    bone_length: float = 0.07
    lean: float = radians(5)  # of the upper body, forwards or back
    drift: float = 0.1  # how far the person strays
    drift_by_height: float = 0.6  # and further, for each metre that the body sinks or rises
    drift_seconds: float = 1.5
    idle_limb_chance: float = 0.15  # that an idle limb is replaced by somebody else's
    # The sensor's place
    yaw: float = radians(25)
    pitch: float = radians(8)
    roll: float = radians(2)
    # The tracker's errors
    heading_error: float = radians(25)  # of a body that is not square to the sensor
    depth_scale: float = 0.08  # by which depth is stretched
    hidden_legs_chance: float = 0.15
    leg_noise_chance: float = 0.35
    leg_noise: float = 0.3
    leg_noise_seconds: float = 0.3
    flicker_chance: float = 0.15  # that a part of the body jumps between a few places
    flicker: float = 0.15  # the most metres
    flicker_places: int = 4
    flicker_seconds: Range = (0.1, 0.6)
    jitter: float = 0.005  # of the trunk; the ends of limbs have up to four times as much
    camera_chance: float = 0.2  # that the tracker is a webcam's, which guesses depth
    camera_error: float = 0.02  # of a shoulder, across the picture; a wrist has twice as much
    camera_depth: float = 2.0  # how many times greater an error in depth is
    camera_distance: float = 0.09  # the error in the whole body's distance
    camera_seconds: float = 1.5


@dataclass(frozen=True, slots=True)
class Splicing:
    """How examples are cut and joined into streams. Lengths are in seconds."""

    piece: float = 8.0  # of a long sequence, that is perturbed as one
    lead_in: float = 2.0  # context before a piece or a performance
    lead_out: float = 0.7  # context after a performance that is oversampled
    margin: float = 0.15  # kept either side of a performance that another follows at once
    after_itself: float = 0.2  # the chance that a clip is led into from itself,
    after_another: float = 0.15  # from another clip,
    after_rest: float = 0.35  # or from rest
    out_of_order: float = 0.2  # of a stream's actions are shown apart too, lest order be learned
    candidates: int = 6  # of which the one in the most alike stance leads in
    stance_gap: float = 0.3  # from seated to standing is an action, which no join should fake


@dataclass(frozen=True, slots=True)
class Labelling:
    """Which poses of a performance are taught as its label. Many actions begin alike."""

    onset_share: float = 0.25  # of a performance is its onset, which is not taught as the label
    onset_seconds: float = 0.4  # at most
    quiet_share: float = 0.7  # of the onset is taught as background; the rest is ignored
    aftermath: float = 0.3  # seconds after a performance that are ignored, while its score falls


@dataclass(frozen=True, slots=True)
class HardNegatives:
    """Made-up movement that is near to the taught gestures. Angles are in radians."""

    # Drifts: arms that pass slowly through a gesture's poses
    drift_seconds: float = 6.0
    drift_stops: int = 3
    drift_speeds: Range = (0.03, 0.25)  # of the gesture's own top speed
    fidget: float = 0.04  # the most metres
    fidget_seconds: Range = (0.2, 0.6)
    brisk: float = 0.3  # m/s, as a median; a slower gesture is mostly its pose, and has no drifts
    # Random gestures, through a few key poses
    key_spread: float = 0.45
    most_keys: int = 5
    repeat_chance: float = 0.4
    key_seconds: Range = (0.25, 0.7)
    raise_seconds: Range = (0.4, 0.9)
    rest_seconds: float = 0.2
    # Reversals: real gestures, backwards
    least_roundness: float = 0.2  # of a wrist's path, where a circle has 1
    least_area: float = 0.04  # m², that it goes round
    most_sinking: float = 0.15  # metres, of the neck
    # Corruptions: real gestures whose arms go astray once they are raised
    steady_stance: float = 0.15  # the most that the trunk and thighs of an arm gesture turn
    moving_arm: float = 0.25  # and the least that an arm does
    ramp_seconds: float = 0.4
    swing: float = 0.75  # of the gesture's own
    least_swing: float = 0.26
    offset: float = 0.35
    swing_seconds: Range = (0.25, 0.6)


@dataclass(frozen=True, slots=True)
class Mixture:
    """How many seconds of each kind of movement the training streams hold, at an effort of 1."""

    copies: float = 10  # of each example, within these bounds on their total:
    least_a_label: float = 60
    least: float = 600
    most: float = 3000
    growth: float = 0.7  # negatives grow as this power of the examples, which bring their own
    # Seconds of each kind of negative, for each second of the examples' copies
    simulated_life: float = 0.6
    simulated_actions: float = 0.2
    drifts: float = 0.15
    random_gestures: float = 0.3
    corruptions: float = 0.4  # for a single label; several serve as each other's negatives
    reversals: float = 0.25
    # Oversampling
    least_share: float = 0.1  # a single label's poses for each of background
    most_oversampled: int = 60  # further copies of a rare label's performances
    # Neighbouring poses are much alike, so only these shares are learned from
    background_kept: float = 0.3
    action_kept: float = 0.6


@dataclass(frozen=True, slots=True)
class Recipe:
    perturbation: Perturbation = Perturbation()
    splicing: Splicing = Splicing()
    labelling: Labelling = Labelling()
    hard_negatives: HardNegatives = HardNegatives()
    mixture: Mixture = Mixture()


DEFAULT_RECIPE = Recipe()
