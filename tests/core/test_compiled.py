"""The cache of compiled kernels, in a copy of the package that a test can edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import recognizer

KERNEL = (
    "from recognizer.core.compiled import kernel\n{}\n@kernel\ndef {}() -> int:\n    return {}\n"
)


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "recognizer"
    (copy / "core").mkdir(parents=True)
    (copy / "methods").mkdir()
    shutil.copy(Path(recognizer.__file__).parent / "core" / "compiled.py", copy / "core")
    (copy / "__init__.py").touch()
    imported = "from recognizer.methods.inner import inner"
    (copy / "methods" / "outer.py").write_text(KERNEL.format(imported, "outer", "inner()"))
    (copy / "methods" / "inner.py").write_text(KERNEL.format("", "inner", 1))
    return copy


def run(package, before=""):
    """What the outer kernel returns, how often it came from the cache, and the log."""
    code = "from recognizer.methods.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    variables = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", f"{before}\n{code}"],
        cwd=package.parent,
        env=variables,
        capture_output=True,
        text=True,
        check=True,
    )
    return *map(int, done.stdout.split()), done.stderr


def test_a_change_to_a_called_kernel_compiles_its_caller_anew(package):
    assert run(package) == (1, 0, "")
    assert run(package) == (1, 1, "")
    (package / "methods" / "inner.py").write_text(KERNEL.format("", "inner", 2))
    assert run(package) == (2, 0, "")


def test_with_no_writable_folder_it_compiles_in_memory_and_says_so(package):
    (package / "__pycache__").touch()  # a file in the way stops even the superuser
    elsewhere = f"lambda *_: pathlib.Path({str(package / '__pycache__')!r})"
    value, hits, log = run(
        package, f"import pathlib, platformdirs; platformdirs.user_cache_path = {elsewhere}"
    )
    assert (value, hits) == (1, 0)
    assert "no cache folder can be written" in log
