"""Sets up `.venv` with the pinned dependencies, using nothing but the standard library."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
VENV = PROJECT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
OLDEST = 3, 11


def prepare(*extras: str) -> None:
    """Installs the checkout with `extras`, unless that was done with the present pins."""
    if sys.version_info < OLDEST:
        sys.exit(f"error: this needs Python {OLDEST[0]}.{OLDEST[1]} or later, not {sys.version}")
    constraints = PROJECT / "constraints.txt"
    wanted = (PROJECT / "pyproject.toml").read_bytes() + constraints.read_bytes() + bytes(PROJECT)
    digest = hashlib.sha256(wanted).hexdigest()
    stamp = VENV / "-".join(["installed", *extras])
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {VENV}; this takes a minute or two.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        _run([sys.executable, "-m", "venv", VENV], PROJECT)
    target = f".[{','.join(extras)}]" if extras else "."
    python("-m", "pip", "install", "--quiet", "-c", constraints, "-e", target, folder=PROJECT)
    stamp.write_text(digest)


def python(*arguments: "str | Path", folder: "Path | None" = None) -> None:
    """Runs the environment's Python. If that fails, so does this process."""
    _run([PYTHON, *arguments], folder)


def _run(command: "list[str | Path]", folder: "Path | None") -> None:
    # Without stored bytecode, each of the many processes that the tests start would compile anew.
    variables = {key: text for key, text in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with subprocess.Popen(command, cwd=folder, env=variables) as child:
        # Ctrl-C reaches the child by itself. Wait while it ends its open actions.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    if child.returncode:
        sys.exit(child.returncode)
