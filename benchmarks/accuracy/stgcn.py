"""A small ST-GCN (Yan, Xiong and Lin, 2018), trained from scratch in our trials on cut clips.

It keeps the paper's three partitions of a joint's neighbours, learned edge weights and residual
blocks, with fewer and narrower blocks to suit a few hundred clips. As is usual since, it also sees
bones and velocities, and its clips are randomly cropped, turned and scaled. It needs PyTorch.
"""

from collections.abc import Sequence
from contextlib import contextmanager
from itertools import pairwise
from time import perf_counter

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import nn

from benchmarks.accuracy.peer import RATE
from benchmarks.accuracy.trials import Fold
from recognizer.core import body
from recognizer.core.sampling import sampled, stretched
from recognizer.core.tracklets import whole_clip
from recognizer.training.evaluation import ClipResult, Evaluation
from recognizer.training.training_set import labels_of
from skeleton_drivers import Example

CLIP = 32  # poses
INPUTS = 9  # a joint's position, bone and velocity
WIDTHS, STRIDES, KERNEL = (32, 32, 64, 64), (1, 2, 2, 1), 5
STEPS, BATCH = 1500, 16
LEARNING_RATE, WEIGHT_DECAY, DROPOUT, LABEL_SMOOTHING = 5e-3, 0.05, 0.3, 0.1
MOST_CROPPED, MOST_TURNED, MOST_SCALED = 0.15, 0.3, 0.1  # of each end, radians, of the size

_CHAINS = [
    (body.TORSO, body.NECK, body.HEAD),
    (body.NECK, body.LEFT_SHOULDER, body.LEFT_ELBOW, body.LEFT_WRIST),
    (body.NECK, body.RIGHT_SHOULDER, body.RIGHT_ELBOW, body.RIGHT_WRIST),
    (body.TORSO, body.LEFT_HIP, body.LEFT_KNEE, body.LEFT_ANKLE),
    (body.TORSO, body.RIGHT_HIP, body.RIGHT_KNEE, body.RIGHT_ANKLE),
]
_PARENT = {child: parent for chain in _CHAINS for parent, child in pairwise(chain)}
PARENTS = [_PARENT.get(joint, joint) for joint in range(body.JOINT_COUNT)]


def _partitions():
    """(3, joints, joints): means over a joint itself, its inward and its outward neighbours."""
    itself = torch.eye(body.JOINT_COUNT)
    inward = itself[PARENTS] * (1 - itself)
    return nn.functional.normalize(torch.stack([itself, inward, inward.T]), p=1, dim=2)


class Block(nn.Module):
    """A graph convolution, then one over time, on (clips, channels, poses, joints)."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.register_buffer("partitions", _partitions())
        self.importance = nn.Parameter(torch.ones_like(self.partitions))
        self.layers = nn.Sequential(
            nn.Conv2d(len(self.partitions) * inputs, outputs, 1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.Conv2d(outputs, outputs, (KERNEL, 1), (stride, 1), (KERNEL // 2, 0), bias=False),
            nn.BatchNorm2d(outputs),
        )
        same = inputs == outputs and stride == 1
        self.residual = nn.Identity() if same else nn.Conv2d(inputs, outputs, 1, (stride, 1))

    def forward(self, features):
        neighbours = torch.einsum("kvw,nctw->ntvkc", self.partitions * self.importance, features)
        channels_last = neighbours.flatten(3).permute(0, 3, 1, 2)
        return torch.relu(self.layers(channels_last) + self.residual(features))


class StGcn(nn.Module):
    """From (clips, poses, joints, 3) to each label's logit."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(body.JOINT_COUNT * INPUTS)
        self.blocks = nn.Sequential(*map(Block, (INPUTS, *WIDTHS), WIDTHS, STRIDES))
        self.head = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(WIDTHS[-1], labels))

    def forward(self, poses):
        positions = poses - poses[:, :, body.TORSO, None]
        bones = poses - poses[:, :, PARENTS]
        velocities = poses.diff(dim=1, prepend=poses[:, :1])
        inputs = torch.cat([positions, bones, velocities], 3)
        inputs = self.standardise(inputs.flatten(2).flatten(0, 1)).view_as(inputs)
        return self.head(self.blocks(inputs.permute(0, 3, 1, 2)).mean((2, 3)))


@contextmanager
def _one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _batch(clips):
    return torch.from_numpy(np.array(clips, np.float32))


def _augmented(poses, rng):
    first, last = rng.uniform(0, MOST_CROPPED, 2)
    cropped = sampled(poses, np.linspace(first, 1 - last, CLIP) * (len(poses) - 1))
    turn = Rotation.from_euler("y", rng.uniform(-MOST_TURNED, MOST_TURNED)).as_matrix()
    return cropped @ turn * (1 + rng.uniform(-MOST_SCALED, MOST_SCALED))


def _trained(shown: Sequence[Example], labels: Sequence[str], seed: int) -> StGcn:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    clips = [whole_clip(example.recording, RATE) for example in shown]
    targets = torch.tensor([labels.index(example.label) for example in shown])
    network, loss = StGcn(len(labels)), nn.CrossEntropyLoss(label_smoothing=LABEL_SMOOTHING)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, STEPS)
    epochs = [rng.permutation(len(clips)) for _ in range(STEPS * BATCH // len(clips) + 1)]
    for chosen in np.resize(epochs, (STEPS, BATCH)):
        logits = network(_batch([_augmented(clips[index], rng) for index in chosen]))
        optimiser.zero_grad()
        loss(logits, targets[chosen]).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


@_one_thread()
def on_clips(folds: Sequence[Fold], seed: int = 0) -> Evaluation:
    results = []
    for shown, tests in folds:
        labels = labels_of(shown)
        network = _trained(shown, labels, seed)
        with torch.inference_mode():
            logits = network(
                _batch([stretched(whole_clip(e.recording, RATE), CLIP) for e in tests])
            )
        for test, given in zip(tests, logits.argmax(1).tolist(), strict=True):
            results.append(ClipResult(test.recording.source, test.label, labels[given]))
    return Evaluation(results, [])


@_one_thread()
@torch.inference_mode()
def decision_times(windows, labels: int) -> list[float]:
    """The seconds that the network takes for each of `peer.windows`, one at a time."""
    network, spent = StGcn(labels).eval(), []
    poses = _batch(windows).mT.unflatten(2, (body.JOINT_COUNT, 3)).contiguous()
    network(poses[:1])  # the first call prepares PyTorch's kernels
    for window in poses:
        began = perf_counter()
        network(window[None])
        spent.append(perf_counter() - began)
    return spent
