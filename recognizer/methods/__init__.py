"""The methods that recognise. Restoring and running one imports neither SciPy nor scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from skeleton_drivers import InputError

if TYPE_CHECKING:
    from recognizer.core.model import Arrays, Method

DEFAULT_METHOD = "hybrid"

METHODS = {
    "hybrid": "pipeline",
    "sparse": "pipeline",
    "sparse-omp": "papers",
    "sparse-paper": "papers",
    "smij": "papers",
    "smij-paper": "papers",
    "hmij": "papers",
    "hmw": "papers",
    "ldsp": "papers",
}
"""Each `--method` and its module, here and in `recognizer.training.methods`.

The module here has `restore(name, label_count, settings, arrays) -> Method`, which checks all that
it is given. The one in training has `fit(name, training_set, settings) -> Fitted`.
"""


def method_module(name: str) -> str:
    if name not in METHODS:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]


def restore(name: str, label_count: int, settings: dict[str, Any], arrays: "Arrays") -> "Method":
    """The method that `Method.stored` described."""
    module = import_module(f"{__name__}.{method_module(name)}")
    method: Method = module.restore(name, label_count, settings, arrays)
    return method
