"""How kernels are compiled and cached, and the array types that they take."""

import hashlib
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]
"""A structured array. Kernels keep their state in these, so that each number has a name."""

_Function = TypeVar("_Function", bound=Callable[..., object])
_PACKAGE = Path(__file__).parents[1]

# Sums may be reordered so that they vectorise, but NaN keeps its meaning: a missing joint.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _sources_digest() -> str:
    """Of every file that defines a kernel, and of `core`, whose constants kernels compile in."""
    digest = hashlib.sha256()
    for layer in "core", "methods", "training":
        for path in sorted((_PACKAGE / layer).rglob("*.py")):
            source = path.read_bytes()
            if layer == "core" or b"kernel\n" in source.replace(b"\r", b""):
                digest.update(source)
    return digest.hexdigest()[:12]


def _cache_folder() -> Path | None:
    """Numba watches only the file that defines a kernel, and not those of the kernels that it
    calls. So each version of the sources gets a folder of its own."""
    given = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    parents = [Path(given)] if given else []
    parents += [_PACKAGE / "__pycache__", user_cache_path("skeleton-recognizer", False)]
    name = f"kernels-{_sources_digest()}"
    for parent in parents:
        try:
            (parent / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / name).close()
        except OSError:
            continue
        return parent / name
    logging.getLogger(__name__).warning(
        "no cache folder can be written, so every start compiles anew; "
        "set NUMBA_CACHE_DIR to a folder that can"
    )
    return None


_CACHE = _cache_folder()


def _compiled(function: _Function, fastmath: bool | set[str]) -> _Function:
    config = vars(numba.config)
    given, config["CACHE_DIR"] = config["CACHE_DIR"], str(_CACHE or "")
    try:
        options = numba.njit(cache=bool(_CACHE), nogil=True, fastmath=fastmath, error_model="numpy")
        return cast(_Function, options(function))
    finally:
        config["CACHE_DIR"] = given  # the host program's own kernels keep their place


def kernel(function: _Function) -> _Function:
    """Compiles `function` on first use, caches it on disk, and runs it without the GIL."""
    return _compiled(function, _FAST_MATH)


def finite_kernel(function: _Function) -> _Function:
    """A `kernel` that may assume no NaN, which lets comparisons vectorise too."""
    return _compiled(function, True)
