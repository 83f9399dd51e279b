"""From a training set to a `Pipeline`: augment, learn the encoders, then learn each head.

Extending a model keeps its encoders, and the weights of the labels that are not taught.
"""

from collections.abc import Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.methods.descriptor import RATE
from recognizer.methods.pipeline import WARM_UP, Pipeline
from recognizer.training.augmentation.cutting import trimmed
from recognizer.training.augmentation.streams import training_streams
from recognizer.training.methods.pipeline.clips import fit_clips
from recognizer.training.methods.pipeline.dictionary import fit_codes
from recognizer.training.methods.pipeline.scores import fit_scores
from recognizer.training.methods.pipeline.settings import PipelineSettings
from recognizer.training.training_set import Fitted, TrainingSet


def fit(name: str, training_set: TrainingSet, settings: Mapping[str, object]) -> Fitted:
    chosen = PipelineSettings.of(settings)
    # Work is shared out in fixed parts, and a threaded BLAS would only fight with that.
    with threadpool_limits(1):
        method = _fit_pipeline(name, training_set, chosen)
    return Fitted(method, (chosen.threshold,) * len(training_set.labels))


def _fit_pipeline(name: str, training_set: TrainingSet, settings: PipelineSettings) -> Pipeline:
    rng, report = np.random.default_rng(training_set.seed), training_set.progress
    extended = training_set.base and training_set.base.method
    base = extended if isinstance(extended, Pipeline) else None

    report("Augmenting", 0.0)
    given = training_set.sequences(RATE)
    sequences = [trimmed(sequence) if sequence.is_clip else sequence for sequence in given]
    streams = training_streams(training_set, sequences, settings.effort, WARM_UP - 1, rng)

    report("Learning dictionaries", 0.2)
    codes = base.codes if base else fit_codes(streams, settings.atoms, rng)

    report("Learning to tell actions apart", 0.3)
    scores, prototypes = fit_scores([codes], streams, training_set, sequences, base, settings, rng)

    report("Learning whole clips", 0.85)
    clips = fit_clips(codes, training_set, given, base.clips if base else None, rng)
    return Pipeline(name, codes, scores, clips, prototypes)
