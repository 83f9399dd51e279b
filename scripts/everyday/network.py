"""The motion network in PyTorch, and its training. `encoders/network.py` runs what this exports."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from recognizer.core.compiled import Floats
from recognizer.methods.descriptor import CHANNELS, COURSE
from recognizer.methods.encoders import network
from recognizer.methods.quantisation import quantised
from recognizer.training.targets import IGNORED
from scripts.everyday.material import TrainingData


@dataclass(frozen=True, slots=True)
class Training:
    hidden: int = 96
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16)
    features: int = 256
    channels: int = COURSE  # that it reads: those that do not depend on where the sensor stands
    steps: int = 10_000
    batch: int = 16
    window: int = 96  # poses
    context: int = 8  # at a window's start, which are not scored
    learning_rate: float = 4e-3
    weight_decay: float = 0.1
    dropout: float = 0.15  # of the features
    label_smoothing: float = 0.01
    class_loss: float = 0.3  # the weight of telling the data sets' own classes apart


def _lagged(values: torch.Tensor, lag: int) -> torch.Tensor:
    """(batch, poses, width) as it was `lag` poses ago. Before the first pose nothing moved."""
    lag = min(lag, values.shape[1])
    return torch.cat([values[:, :1].expand(-1, lag, -1), values[:, : values.shape[1] - lag]], 1)


def _normalised(hidden: torch.Tensor) -> torch.Tensor:
    return hidden * torch.rsqrt(hidden.square().mean(-1, keepdim=True) + network.EPSILON)


class MotionNetwork(nn.Module):
    def __init__(self, how: Training, outputs: int) -> None:
        super().__init__()
        self.dilations = how.dilations
        self.read = (torch.arange(2 * CHANNELS) % CHANNELS < how.channels).float()
        self.stem = nn.Linear(2 * CHANNELS, how.hidden)
        self.blocks = nn.ModuleList(
            nn.Linear(network.TAPS * how.hidden, how.hidden) for _ in how.dilations
        )
        self.embedding = nn.Linear(how.hidden, how.features)
        self.head = nn.Linear(how.features, outputs)

    def forward(self, descriptors: torch.Tensor) -> torch.Tensor:
        """(batch, poses, features) from (batch, poses, CHANNELS)."""
        change = network.CHANGE_GAIN * (descriptors - _lagged(descriptors, 1))
        inputs = torch.cat([descriptors, change], -1) * self.read
        hidden = self.stem(inputs.clamp(-network.LARGEST_INPUT, network.LARGEST_INPUT))
        for block, dilation in zip(self.blocks, self.dilations, strict=True):
            now = _normalised(hidden)
            taps = [now, *(_lagged(now, tap * dilation) for tap in range(1, network.TAPS))]
            hidden = hidden + block(torch.cat(taps, -1)).relu()
        return self.embedding(_normalised(hidden)).relu()

    @torch.no_grad()
    def exported(self, descriptors: Floats) -> tuple[network.Network, float]:
        """With what a feature of 1 is as a byte, such that few in `descriptors` pass 255."""
        gain = 255 / float(np.quantile(self(torch.from_numpy(descriptors)), 0.9999))
        layers = [self.stem, *self.blocks, self.embedding]
        weights = [layer.weight.numpy().copy() for layer in layers]
        biases = [layer.bias.numpy().copy() for layer in layers]
        weights[0] *= self.read.numpy()
        weights[-1] *= gain
        biases[-1] *= gain
        (stem, *blocks, embedding), scales = zip(*map(quantised, weights), strict=True)
        dilations = np.array(self.dilations, np.int32)
        scales = np.concatenate(scales) / network.UNIT
        encoder = network.Network(
            stem, np.stack(blocks), dilations, embedding, scales, np.concatenate(biases)
        )
        return encoder, gain


def train_network(
    material: TrainingData, how: Training, rng: np.random.Generator
) -> tuple[network.Network, Floats, Floats]:
    """The encoder, and the weights and bias of a softmax on its features: labels, then background.

    A second softmax tells each data set's own classes apart. It is thrown away, but it makes the
    features describe gestures that are no label of ours, which is what teaching needs.
    """
    torch.manual_seed(int(rng.integers(2**31)))
    ours, class_sets = len(material.labels) + 1, torch.from_numpy(material.class_sets)
    model = MotionNetwork(how, ours + len(class_sets))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=how.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, how.learning_rate, how.steps, pct_start=0.1
    )
    for batch in material.batches(how.steps, how.batch, how.window, rng):
        features = model(torch.from_numpy(batch.descriptors))[:, how.context :]
        kept = torch.from_numpy(rng.random((how.batch, 1, how.features), "f4") >= how.dropout)
        logits = model.head(features * (kept / (1 - how.dropout))).flatten(0, 1)
        targets = torch.from_numpy(batch.targets[:, how.context :].ravel()).long()
        loss = functional.cross_entropy(
            logits[:, :ours], targets, ignore_index=IGNORED, label_smoothing=how.label_smoothing
        )
        classes = torch.from_numpy(batch.classes[:, how.context :].ravel()).long()
        known = classes != IGNORED
        if known.any():  # only within a data set, or it would learn to tell sensors apart
            rivals = class_sets[classes[known], None] == class_sets
            own = logits[known, ours:].masked_fill(~rivals, -torch.inf)
            loss = loss + how.class_loss * functional.cross_entropy(own, classes[known])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    (sample,) = material.batches(1, 10 * how.batch, how.window, rng)
    encoder, gain = model.exported(sample.descriptors)
    weights, bias = (values.detach().numpy()[:ours] for values in model.head.parameters())
    return encoder, weights / gain, bias
