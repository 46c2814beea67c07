"""Writes docs/settings.md from the networks' settings. A test says when to run it."""

import json
from pathlib import Path

from aspectum.experiment.choices import defaults, model_config
from aspectum.models.registry import KINDS, registered
from aspectum.reports.markup import markdown
from aspectum.settings import flatten

PAGE = Path(__file__).parents[1] / "docs/settings.md"
_INTRODUCTION = """# The networks' settings

Each table has every setting of its models, with the default. An empty cell means that the model
lacks the setting. [Models](models.md) and [extractors](opinions.md) say what they mean. To change
one, give it as it is written here, as in `model.dropout=0.2`. `scripts/settings_page.py` writes
this page from the code.
"""
_TITLES = {
    "vectors": "Over plain word vectors",
    "lstm": "Over an LSTM",
    "encoder": "Over an encoder",
}


def _table(names: list[str]) -> str:
    """Models with the same settings share a column."""
    columns: dict[str, list[str]] = {}
    for name in names:
        own = flatten(model_config("", defaults(KINDS[name].settings_type)))
        columns.setdefault(json.dumps(own), []).append(name)
    values = [*map(json.loads, columns)]
    rows = [
        [key, *(json.dumps(own[key]).strip('"') if key in own else "" for own in values)]
        for key in sorted({key for own in values for key in own}, key=lambda k: ("." in k, k))
    ]
    return markdown([["Setting", *map(", ".join, columns.values())], *rows])


def page() -> str:
    backbones = {
        name: getattr(kind.settings_type, "backbone", "")
        for name, kind in KINDS.items()
        if name not in registered
    }
    return _INTRODUCTION + "".join(
        f"\n## {title}\n\n{_table([n for n, own in backbones.items() if own.endswith(ending)])}"
        for ending, title in _TITLES.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
