"""The shipped model and its card. Data only."""

from pathlib import Path

FOLDER = Path(__file__).parent
DEFAULT = "everyday"
NAMES = (DEFAULT,)
