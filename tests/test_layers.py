"""Imports run one way, also those inside functions. Those only for annotations may go up."""

import ast
from pathlib import Path

import aspectum

SOURCE = Path(aspectum.__file__).parent
LAYERS = [
    *("errors", "limits", "cores", "recent", "records", "settings", "files", "outputs", "arrays"),
    *(
        "provenance",
        "download",
        "install_gensim",
        "pretrained",
        "pages",
        "text",
        "data",
        "vectors",
        "networks",
        "runtime",
    ),
    *("training", "evaluation", "tasks", "models", "classical", "experiment.record", "analysis"),
    *("social", "reports", "experiment", "cli", "__main__"),
]


def layer(module):
    parts = module.split(".")
    return LAYERS.index(name if (name := ".".join(parts[:2])) in LAYERS else parts[0])


def imports(node):
    if isinstance(node, ast.ImportFrom) and node.module.startswith("aspectum."):
        yield node.module.removeprefix("aspectum.")
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_no_module_imports_from_a_higher_layer():
    upward = []
    for path in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}:
        own = layer(".".join(path.relative_to(SOURCE).with_suffix("").parts))
        found = imports(ast.parse(path.read_text(encoding="utf-8")))
        upward += [(path.name, module) for module in found if layer(module) > own]
    assert upward == []
