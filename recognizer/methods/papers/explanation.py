"""A recording as SMIJ sees it: which joint angles are most informative, and when."""

from dataclasses import dataclass

import numpy as np

from recognizer.core.compiled import Doubles, Ints
from recognizer.core.tracklets import performer
from recognizer.methods.papers.angles import ANGLES
from recognizer.methods.papers.informative import Segments, ranked
from recognizer.methods.papers.settings import SegmentSettings
from skeleton_drivers import InputError, Recording

STILL = -1

_NOISE = np.radians(2)  # an angle whose standard deviation is less than this does not move


@dataclass(frozen=True, slots=True, eq=False)
class Explanation:
    """Segment `i` lasts from `edges[i]` to `edges[i + 1]`, in seconds from the first frame.

    Attributes:
        ranks: (segments, top) places in `ANGLES`, most informative first. `STILL` fills the ranks
            of angles that hardly move, and the gaps in which nobody is seen.
    """

    source: str
    edges: Doubles
    ranks: Ints

    @property
    def shares(self) -> Doubles:
        """(top, angles): of the segments with movement, those in which an angle holds a rank."""
        counts: Doubles = (self.ranks[..., None] == np.arange(len(ANGLES))).sum(0, np.float64)
        return counts / max(counts[0].sum(), 1)


def explanation(recording: Recording, top: int, segment: float) -> Explanation:
    """Ranks the performer's `top` angles by their variance in each `segment` of seconds."""
    settings = SegmentSettings(segment=segment, measure="deviation")
    encoder = Segments(settings)
    edges, ranks = [], []
    for tracklet in performer(recording, settings.rate):
        deviations = encoder.whole(tracklet.poses)
        order = ranked(deviations, top).astype(np.int32)
        order[np.take_along_axis(deviations, order, 1) < _NOISE] = STILL
        bounds = np.minimum(np.arange(len(order) + 1) * encoder.span, len(tracklet.poses))
        edges.append(tracklet.start + bounds / settings.rate)
        ranks += [order, np.full((1, top), STILL, np.int32)]
    if not ranks:
        raise InputError(f"{recording.source}: no frame holds a usable body")
    return Explanation(recording.source, np.concatenate(edges), np.concatenate(ranks[:-1]))
