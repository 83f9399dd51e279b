"""The parameters of a pipeline's training: those that `--set` gives, and the fixed ones."""

from dataclasses import dataclass

from pydantic import Field

from recognizer.core.detector import FLOOR
from recognizer.training.hyperparameters import Range
from recognizer.training.settings import MethodSettings


class PipelineSettings(MethodSettings, frozen=True):
    atoms: int = Field(128, ge=8, le=512, description="Atoms in each patch's dictionary.")
    effort: float = Field(1, ge=0.1, le=10, description="Scales how much is augmented.")
    passes: int = Field(3, ge=1, le=100, description="Passes over the augmented streams.")
    step: float = Field(0.35, gt=0, le=10, description="A smaller one regularises more.")
    threshold: float = Field(0.65, ge=FLOOR, lt=1, description="The least that a label needs.")


@dataclass(frozen=True, slots=True)
class DictionaryLearning:
    window_edges: tuple[int, ...] = (0, 3, 12, 45)  # poses ago
    samples: int = 3000  # patches that each dictionary is learned from
    whitening: float = 0.35  # 0.5 would be full whitening, which makes noise as loud as movement
    floor: float = 0.4  # of a typical patch: a constant beside each, so small movements stay small
    rounds: int = 4  # of k-means


@dataclass(frozen=True, slots=True)
class ScoreLearning:
    balance: float = 0.5  # 1 would give each label the same weight, however long and frequent
    evidence: float = 0.08  # of an action's length, over which its scores are averaged
    smoothing: Range = (0.15, 0.6)  # bounds on the weight of the newest decision
    prototypes: int = 6  # that are kept of each class
    prototype_copies: int = 16  # examples that each stands for in an extension
    # Stochastic gradient descent
    network_share: float = 0.25  # of the features' variance, to which the network's are scaled
    runs: int = 2  # are averaged; fixed, so that the model does not depend on the count of cores
    blocks_kept: float = 0.35  # at each step, so that no one part of the body decides alone
    bias_step: float = 0.1
    negligible: float = 0.02  # smaller errors are saved up, which spares most rows an update


@dataclass(frozen=True, slots=True)
class ClipLearning:
    ridge: float = 0.02
    prototypes: int = 2  # that are kept of each label
    # The weights of the blocks of features
    most_clips: int = 400
    fewest_clips: int = 20
    weight_penalty: float = 2.0  # on the squared logarithm of a weight
    widest: float = 4.0  # of that logarithm
    rounds: int = 15


@dataclass(frozen=True, slots=True)
class TemplateLearning:
    """Excursions are shares of a performance's greatest, unless they are called a reach."""

    count: int = 12  # templates of a label
    most: int = 240  # performances that they are learned from
    rounds: int = 4  # of k-means
    spread: Range = (0.3, 0.5)  # bounds on it, as shares of a path's mean size
    least_reach: float = 0.35  # of a movement that can be said to go out and come back
    dip: float = 0.6  # a performance that comes this near and goes out again has several parts
    returning_share: float = 0.7  # of a label's performances go out once and come back, if it does
    verification: tuple[float, float, float] = (-9, 12, -2.2)  # see `Templates`
    most_verified: int = 20  # performances; with more, the classifier knows the label's range
    # Repetitions within one span
    far: float = 0.55  # the least excursion of each
    shortest: float = 0.8  # seconds; quicker ones are a bout, such as clapping
    alike: float = 0.7  # the least cosine between the ways that they go
    travel: float = 0.8  # metres along the floor; more is walking
    fewest_in_a_span: int = 3  # since whoever marked it in a stream saw one performance
    margin: float = 0.2  # of a repetition's length, that is added either side of its excursion


@dataclass(frozen=True, slots=True)
class Suppression:
    """How a base's labels are quietened. Levels are log-odds, from each label's threshold."""

    loud: float = -0.6  # a label that passes this on a recording labelled `none` is corrected
    quiet: float = -1.2  # to below this
    copies: int = 3  # of each such recording, mildly perturbed:
    strength: float = 0.7
    tempo: float = 0.25
    simulated: float = 240  # seconds of each corrected label, that must stay as they are
    most_poses: int = 700  # of either kind, for one label in one round
    ridge: float = 0.02
    rounds: int = 4


DICTIONARY, SCORES, CLIPS = DictionaryLearning(), ScoreLearning(), ClipLearning()
TEMPLATES, SUPPRESSION = TemplateLearning(), Suppression()
