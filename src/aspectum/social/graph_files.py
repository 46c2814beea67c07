"""The graph formats that networkx and SciPy read: GML, GraphML, Pajek and Matrix Market."""

import re
from collections.abc import Callable
from io import StringIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import polars as pl

from aspectum.errors import AspectumError
from aspectum.limits import MAX_UNLISTED_NODES
from aspectum.social.network import SocialNetwork, connect

_HEAD = 4000  # characters that tell the format
_GML = re.compile(r"^\s*graph\s*\[", re.MULTILINE)
_SIGNS = {
    "GML": _GML,
    "GraphML": re.compile(r"<graphml\b"),
    "Pajek": re.compile(r"^\s*\*vertices\s+\d+", re.MULTILINE | re.IGNORECASE),
    "Matrix Market": re.compile(r"\A\s*%%MatrixMarket", re.IGNORECASE),
}


def graph_format(text: str) -> str | None:
    return next((name for name, sign in _SIGNS.items() if sign.search(text, 0, _HEAD)), None)


def read_graph(path: Path, text: str, form: str) -> SocialNetwork:
    from networkx import NetworkXError

    try:
        if form == "Matrix Market":
            return _matrix(path, text)
        return _from_networkx(path, _PARSERS[form](text))
    except (
        NetworkXError,
        ParseError,
        TypeError,
        ValueError,
        LookupError,
        StopIteration,
        RecursionError,
    ) as error:
        raise AspectumError(f"{path} is not valid {form}, or is cut off: {error}") from error


def _gml(text: str) -> Any:
    import networkx

    # As a multigraph, since networkx would refuse an edge that is listed twice.
    return networkx.parse_gml(_GML.sub("graph [ multigraph 1 ", text, 1), label=None)


def _graphml(text: str) -> Any:
    import networkx

    if "<!ENTITY" in text:
        raise ValueError("it declares entities")
    if not re.search(r"<graphml\b[^>]*\sxmlns=", text):
        text = text.replace("<graphml", f'<graphml xmlns="{networkx.GraphMLReader.NS_GRAPHML}"', 1)
    return networkx.parse_graphml(text)


def _pajek(text: str) -> Any:
    """networkx wants a line for each vertex, which Pajek does not."""
    import networkx

    lines = [line for each in text.splitlines() if (line := each.strip()) and line[0] != "%"]
    at = next(index for index, line in enumerate(lines) if line.lower().startswith("*vertices"))
    size = _checked_size(int(lines[at].split()[1]))
    end = next(index for index in range(at + 1, len(lines)) if lines[index].startswith("*"))
    listed = {line.split()[0]: line for line in lines[at + 1 : end] if len(line.split()) > 1}
    vertices = [listed.get(str(n), f"{n} {n}") for n in range(1, size + 1)]
    if any(line.lower().startswith(("*arcslist", "*edgeslist")) for line in lines[end:]):
        raise ValueError("lists of neighbours are not read; save it with *Edges")
    edges = [line for line in lines[end + 1 :] if line[0] != "*"]  # of *Arcs and *Edges alike
    kind = lines[end] if lines[end].lower().startswith("*matrix") else "*arcs"
    return networkx.parse_pajek([f"*vertices {size}", *vertices, kind, *edges])


_PARSERS: dict[str, Callable[[str], Any]] = {"GML": _gml, "GraphML": _graphml, "Pajek": _pajek}


def _from_networkx(path: Path, graph: Any) -> SocialNetwork:
    labels = ((node, own.get("label", own.get("name"))) for node, own in graph.nodes(data=True))
    names = {node: str(label) for node, label in labels if label is not None}
    if len(set(names.values())) < len(graph):
        names = {node: str(node) for node in graph}
    rows = [
        (names[source], names[target], float(own.get("weight", own.get("value", 1))))
        for source, target, own in graph.edges(data=True)
    ]
    edges = pl.DataFrame(rows, {"source": str, "target": str, "weight": float}, orient="row")
    network = connect(path, pl.Series([*names.values()], dtype=pl.String), *edges)
    network.about = {
        "id": [str(node) for node in graph],
        "cluster": [str(value) for _, value in graph.nodes("value", default="")],
    }
    return network


def _matrix(path: Path, text: str) -> SocialNetwork:
    """Nodes are named by their rows, from 1."""
    from scipy import io, sparse

    rows, columns, entries, *_ = io.mminfo(StringIO(text.lstrip()))
    if rows != columns or entries > len(text):
        raise ValueError(f"it has {rows:,} rows, {columns:,} columns and {entries:,} entries")
    names = pl.int_range(1, _checked_size(rows) + 1, eager=True).cast(pl.String)
    matrix = sparse.coo_array(io.mmread(StringIO(text.lstrip()), spmatrix=False))
    sources, targets = (names.gather(each) for each in matrix.coords)
    network = connect(path, names, sources, targets, pl.Series(matrix.data.real))
    network.counts.clear()  # a matrix has each edge twice
    return network


def _checked_size(nodes: int) -> int:
    if nodes > MAX_UNLISTED_NODES:
        raise ValueError(f"it claims more than {MAX_UNLISTED_NODES:,} nodes")
    return nodes
