"""From a training set to a `Pipeline`: augment, learn the encoders, then learn each head.

Extending a model keeps its encoders, and the weights of the labels that are not taught.
"""

from collections.abc import Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.methods.descriptor import RATE
from recognizer.methods.encoders.network import Network
from recognizer.methods.heads.performances import PerformanceHead
from recognizer.methods.pipeline import HYBRID, WARM_UP, Pipeline
from recognizer.storage import SHIPPED, load_model
from recognizer.training.augmentation.cutting import trimmed
from recognizer.training.augmentation.streams import training_streams
from recognizer.training.methods.pipeline.clips import fit_clips
from recognizer.training.methods.pipeline.dictionary import fit_codes
from recognizer.training.methods.pipeline.scores import fit_scores
from recognizer.training.methods.pipeline.settings import PipelineSettings
from recognizer.training.methods.pipeline.suppression import suppressed
from recognizer.training.methods.pipeline.templates import fit_templates, split_repetitions
from recognizer.training.training_set import Fitted, TrainingSet
from skeleton_drivers import InputError
from skeleton_models import DEFAULT


def fit(name: str, training_set: TrainingSet, settings: Mapping[str, object]) -> Fitted:
    chosen = PipelineSettings.of(settings)
    rng = np.random.default_rng(training_set.seed)
    # Work is shared out in fixed parts, and a threaded BLAS would only fight with that.
    with threadpool_limits(1):
        method = suppressed(training_set.base, training_set, rng) if training_set.base else None
        if training_set.labels or method is None:
            method = _fit_pipeline(name, training_set, method, chosen, rng)
    return Fitted(method, (chosen.threshold,) * len(training_set.labels))


def _pretrained_network(training_set: TrainingSet) -> Network:
    method = (training_set.pretrained or load_model(SHIPPED[DEFAULT])).method
    if not isinstance(method, Pipeline) or method.network is None:
        raise InputError(f"a pretrained model must be of the method {HYBRID!r}")
    return method.network


def _fit_pipeline(
    name: str,
    training_set: TrainingSet,
    base: Pipeline | None,
    settings: PipelineSettings,
    rng: np.random.Generator,
) -> Pipeline:
    report, labels = training_set.progress, training_set.all_labels
    report("Augmenting", 0.0)
    given = training_set.sequences(RATE)
    sequences = [trimmed(sequence) if sequence.is_clip else sequence for sequence in given]
    sequences = [split_repetitions(sequence, labels) for sequence in sequences]
    streams = training_streams(training_set, sequences, settings.effort, WARM_UP - 1, rng)

    report("Learning dictionaries", 0.2)
    if base:
        codes, network = base.codes, base.network
    else:
        codes = fit_codes(streams, settings.atoms, rng)
        network = _pretrained_network(training_set) if name == HYBRID else None

    report("Learning to tell actions apart", 0.3)
    scores, prototypes = fit_scores(
        codes, network, streams, training_set, sequences, base, settings, rng
    )

    report("Learning the course of each action", 0.8)
    if training_set.mirror:
        sequences += [*map(training_set.mirror, sequences)]
    kept = base.performances.templates if base and base.performances else None
    performances = PerformanceHead(fit_templates(sequences, labels, kept, rng, training_set.known))

    report("Learning whole clips", 0.85)
    clips = fit_clips(codes, network, training_set, given, base.clips if base else None, rng)
    return Pipeline(codes, network, scores, performances, clips, prototypes)
