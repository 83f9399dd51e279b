"""What `--set` can change in each of the papers' methods. A model stores its settings.

`docs/papers.md` says what each one means, and where a default is not the paper's.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from recognizer.methods.papers.angles import ANGLES

Rate = Annotated[float, Field(ge=5, le=240)]
Seconds = Annotated[float, Field(gt=0, le=2)]
Positive = Annotated[float, Field(ge=1e-6, le=1e6)]
Measure = Literal["variance", "deviation", "mean", "velocity"]
Classifier = Literal["nearest", "svm"]
Distance = Literal["normalised", "levenshtein"]
Top = Annotated[int, Field(ge=1, le=len(ANGLES))]
Homogeneity = Annotated[float, Field(gt=0, le=2)]
Variance = Annotated[float, Field(gt=0, lt=1)]

MOVING_JOINTS = 9


class PaperSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    rate: Rate
    window: Annotated[float, Field(ge=0.2, le=10)] | None = None
    c: Positive = 1.0
    gamma: Positive = 1.0

    def poses(self, seconds: float) -> int:
        """How many poses last `seconds`: at least two, since one shows no movement."""
        return max(round(seconds * self.rate), 2)


class DistanceSettings(PaperSettings, frozen=True):
    classifier: Classifier = "svm"


class SegmentSettings(DistanceSettings, frozen=True):
    rate: Rate = 120.0
    segment: Seconds = 0.04
    segments: Annotated[int, Field(ge=1, le=1000)] | None = None
    measure: Measure = "variance"


class HmijSettings(SegmentSettings, frozen=True):
    top: Top = 3


class SmijPaperSettings(HmijSettings, frozen=True):
    classifier: Classifier = "nearest"
    top: Top = 4
    distance: Distance = "normalised"


class HmwSettings(SegmentSettings, frozen=True):
    measure: Measure = "deviation"
    words: Annotated[int, Field(ge=1, le=1000)] = 20
    clustering: Literal["k-means", "k-medoids"] = "k-means"


class SmijSettings(DistanceSettings, frozen=True):
    rate: Rate = 30.0
    c: Positive = 10.0
    gamma: Positive = 0.5
    segment: Seconds = 0.2
    top: Annotated[int, Field(ge=1, le=MOVING_JOINTS)] = 3
    distance: Distance = "normalised"


class LdspSettings(DistanceSettings, frozen=True):
    rate: Rate = 15.0
    order: Top = 3


class CodingSettings(PaperSettings, frozen=True):
    rate: Annotated[float, Field(ge=5, le=30)] = 15.0
    c: Positive = 0.01
    gamma: Homogeneity = 0.01
    patch: Seconds = 0.87
    variance: Variance = 0.99
    atoms: Annotated[int, Field(ge=1, le=1000)] = 400
    penalty: Positive | None = None
    left_handed: str = ""


class SparseOmpSettings(CodingSettings, frozen=True):
    gamma: Homogeneity = 1.0
    nonzero: Annotated[int, Field(ge=1, le=64)] = 3


class SparsePaperSettings(CodingSettings, frozen=True):
    gamma: Homogeneity = 0.2
    patch: Seconds = 0.47
    variance: Variance = 0.998
    penalty: Positive | None = 6500.0
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.03


SETTINGS: dict[str, type[PaperSettings]] = {
    "smij": SmijSettings,
    "smij-paper": SmijPaperSettings,
    "hmij": HmijSettings,
    "hmw": HmwSettings,
    "ldsp": LdspSettings,
    "sparse-omp": SparseOmpSettings,
    "sparse-paper": SparsePaperSettings,
}
