"""Compiles and caches the kernels that the default method needs to train and to recognise."""

from recognizer.core.recognizer import warm
from recognizer.training.train import train
from skeleton_drivers.simulator import perform

example = perform(["wave"], seed=0)
model = train([example], settings={"effort": 0.1})
model.classify(example.recording)
warm(model)
