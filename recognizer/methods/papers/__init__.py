"""The methods of Ofli et al. (2013) and Qi et al. (2018), restored from what a model stores."""

from typing import Any

import numpy as np

from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.papers import settings as kinds
from recognizer.methods.papers.angles import ANGLES
from recognizer.methods.papers.classifiers import (
    Classifier,
    Duels,
    Features,
    Linear,
    Nearest,
    Similarities,
)
from recognizer.methods.papers.coding import COORDINATES, ProjectionCounts, PursuitCounts
from recognizer.methods.papers.encoder import Encoder
from recognizer.methods.papers.galleries import restore_gallery
from recognizer.methods.papers.informative import WordCounts, fixed_encoder
from recognizer.methods.papers.kernel_map import MappedHistogram
from recognizer.methods.papers.method import Live, PaperMethod
from skeleton_drivers import InputError


def _encoder(settings: kinds.PaperSettings, labels: int, arrays: Arrays) -> Encoder:
    if isinstance(settings, kinds.HmwSettings):
        words = checked(arrays, "words", np.float32, (settings.words, len(ANGLES)))
        return WordCounts(settings, words)
    if not isinstance(settings, kinds.SparseOmpSettings | kinds.SparsePaperSettings):
        return fixed_encoder(settings)
    atoms = checked(arrays, "atoms", np.float32, (labels, settings.atoms, None))
    shape = atoms.shape[2], settings.poses(settings.patch) * COORDINATES
    if isinstance(settings, kinds.SparsePaperSettings):
        whitening = checked(arrays, "whitening", np.float32, (labels, *shape))
        return ProjectionCounts(settings, whitening, atoms)
    mean = checked(arrays, "mean", np.float32, shape[1:])
    return PursuitCounts(settings, mean, checked(arrays, "whitening", np.float32, shape), atoms)


def restore(name: str, label_count: int, settings: dict[str, Any], arrays: Arrays) -> PaperMethod:
    chosen = kinds.SETTINGS[name].model_validate(settings)
    if chosen.window is None:
        raise InputError("the setting 'window' is missing")
    encoder = _encoder(chosen, label_count, arrays)
    classifier: Classifier
    features: Features
    if isinstance(chosen, kinds.DistanceSettings):
        kind = Nearest if chosen.classifier == "nearest" else Duels
        classifier = kind.restore(
            arrays, "clip", restore_gallery(chosen, arrays, "clip"), label_count
        )
        features = Similarities.restore(arrays, "live", restore_gallery(chosen, arrays, "live"))
    else:
        features = MappedHistogram(encoder.width, chosen.gamma)
        classifier = Linear.restore(arrays, "clip", features, label_count)
    live = Live(
        Linear.restore(arrays, "live", features, label_count + 1),
        chosen.window,
        checked(arrays, "least_movement", np.float32, (label_count,)),
    )
    return PaperMethod(name, chosen, encoder, classifier, live)
