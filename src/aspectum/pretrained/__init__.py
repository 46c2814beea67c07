"""The model that comes with the package."""

from pathlib import Path

GENERAL = "general"
FOLDER = Path(__file__).parent


def model_folder(name: str | Path) -> Path:
    """The word `general` is the package's model; `./general`, and any Path, is a folder."""
    return FOLDER / GENERAL if name == GENERAL else Path(name).expanduser()
