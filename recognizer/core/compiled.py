"""How kernels are compiled and cached, and the array types that they take."""

import hashlib
import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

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

Step = Callable[[], object]
"""A kernel with all its arguments, which it reads and writes in place."""

_Function = TypeVar("_Function", bound=Callable[..., object])
_Number = TypeVar("_Number", bound=np.generic)
_CACHE_LINE = 64  # bytes
_PACKAGE = Path(__file__).parents[1]

# Sums may be reordered so that they vectorise, but NaN keeps its meaning: a missing joint.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_HELPER = {"_nrt": False, "cache": False, "no_cpython_wrapper": True, "forceinline": True}


def aligned(array: NDArray[_Number]) -> NDArray[_Number]:
    """A copy that begins where a cache line does, so that no vector is read from two."""
    memory = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    first = -memory.ctypes.data % _CACHE_LINE
    copy = memory[first : first + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _sources_digest() -> str:
    """Of every file that defines a kernel, and of the layers whose code kernels compile in."""
    digest = hashlib.sha256()
    for layer in "core", "methods", "training":
        for path in sorted((_PACKAGE / layer).rglob("*.py")):
            source = path.read_bytes()
            if layer != "training" or b"kernel\n" in source.replace(b"\r", b""):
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
_CODE: dict[tuple[object, ...], Callable[..., object]] = {}


def cache_is_empty() -> bool:
    """Whether there is a cache, and nothing has been compiled into it yet."""
    return _CACHE is not None and next(_CACHE.rglob("*.nbi"), None) is None


def _compiled(function: _Function, **options: Any) -> _Function:
    defaults: dict[str, Any] = {
        "cache": bool(_CACHE),
        "fastmath": _FAST_MATH,
        "no_cfunc_wrapper": True,
    }
    options = defaults | options
    config = vars(numba.config)
    given, config["CACHE_DIR"] = config["CACHE_DIR"], str(_CACHE or "")
    try:
        return cast(_Function, numba.njit(nogil=True, error_model="numpy", **options)(function))
    finally:
        config["CACHE_DIR"] = given  # the host program's own kernels keep their place


def kernel(function: _Function) -> _Function:
    """Compiles `function` on first use, caches it on disk, and runs it without the GIL."""
    return _compiled(function, _nrt=True)


def lean_kernel(function: _Function) -> _Function:
    """A `kernel` for the frame path. It makes no array, and so counts no references."""
    return _compiled(function, _nrt=False)


def helper(function: _Function) -> _Function:
    """A `lean_kernel` that only kernels can call, which takes half the time to compile.

    It is compiled anew for each constant Python int that it is given, but not for an `np.intp`.
    """
    return _compiled(function, **_HELPER)


def bound(function: Callable[..., object], *arguments: object) -> Step:
    """A kernel with its arguments: arrays, bools, and named tuples of those.

    Numba otherwise works out their types at every call, which takes longer than a small kernel.
    """
    key = function, *map(_kind, arguments)
    if key not in _CODE:
        _CODE[key] = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
    return partial(_CODE[key], *arguments)


def _kind(argument: object) -> object:
    """All that decides its type in Numba."""
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        return argument.dtype, argument.ndim, flags.c_contiguous, flags.fnc, flags.writeable
    return type(argument), *map(_kind, argument if isinstance(argument, tuple) else ())


# These may assume that there is no NaN, which lets comparisons vectorise too.


def finite_kernel(function: _Function) -> _Function:
    return _compiled(function, fastmath=True, _nrt=True)


def finite_lean_kernel(function: _Function) -> _Function:
    return _compiled(function, fastmath=True, _nrt=False)


def finite_helper(function: _Function) -> _Function:
    return _compiled(function, fastmath=True, **_HELPER)
