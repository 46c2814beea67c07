"""Imports run one way, also those inside functions."""

import ast
from pathlib import Path

import aspectum

SOURCE = Path(aspectum.__file__).parent
LAYERS = [
    *("errors", "limits", "cores", "recent", "example", "settings", "files", "outputs"),
    *("provenance", "download", "pages"),
    *("text", "data", "vectors", "models", "evaluation", "tracking", "analysis", "social"),
    *("reports", "experiment", "cli", "__main__"),
]


def test_no_module_imports_from_a_higher_layer():
    upward = []
    for path in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}:
        own = LAYERS.index(path.relative_to(SOURCE).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("aspectum."):
                upward += [(path.name, node.module)] * (
                    LAYERS.index(node.module.split(".")[1]) > own
                )
    assert upward == []
