"""Networks as other tools write them."""

from pathlib import Path

import networkx
import numpy as np
import pytest
from scipy import io

from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.social.reading import read_network
from aspectum.social.spectral import Spectrum, modularity


def read(path):
    return read_network(Path(path), ReadOptions())


@pytest.mark.parametrize(
    ("name", "nodes"),
    [
        ("edges_four_columns.csv", 6),
        ("edges_networkx_default.txt", 6),
        ("edges_id_first.csv", 6),
        ("edges_unknown_header.csv", 6),
        ("graph.graphml", 6),
        ("graph_pajek.net", 20),
    ],
)
def test_two_triangles(cases, name, nodes):
    network = read(cases / name)
    assert (len(network.names), network.adjacency.nnz // 2) == (nodes, 7)
    assert np.bincount(Spectrum(network.adjacency).communities())[1:].tolist() == [3, 3]


def test_an_edge_without_weight_is_none(cases):
    network = read(cases / "edges_weights_only.txt")
    assert Spectrum(network.adjacency).communities().tolist() == [1, 1, 2, 2]


WRITERS = {
    "edges": networkx.write_edgelist,
    "weighted": networkx.write_weighted_edgelist,
    "gml": networkx.write_gml,
    "graphml": networkx.write_graphml,
    "net": networkx.write_pajek,
    "gz": networkx.write_weighted_edgelist,
    "mtx": lambda graph, path: io.mmwrite(path, networkx.to_scipy_sparse_array(graph)),
    "csv": lambda graph, path: networkx.to_pandas_edgelist(graph).iloc[:, ::-1].to_csv(path),
}


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("method", ["regularised", "ratio-cut"])
def test_weights_alone_show_the_communities(form, method):
    graph, random = networkx.complete_graph(range(1, 13)), np.random.default_rng(0)
    for a, b in graph.edges:
        graph[a][b]["weight"] = random.uniform(0.5, 1) * (9 if a % 3 == b % 3 else 1)
    WRITERS[form](graph, f"graph.{form}")
    network = read(f"graph.{form}")
    found = Spectrum(network.adjacency, method).communities()
    groups = [{*map(int, network.names.filter(found == each))} for each in np.unique(found)]
    assert sorted(map(sorted, groups)) == [[1, 4, 7, 10], [2, 5, 8, 11], [3, 6, 9, 12]]
    expected = networkx.community.modularity(graph, groups)
    assert modularity(network.adjacency, found) == pytest.approx(expected, abs=1e-5)


def test_a_name_is_one_node_however_its_accent_is_stored():
    Path("edges.txt").write_text("Zo\u00eb ann\nZoe\u0308 bob\n", "utf-8")
    assert read("edges.txt").names.to_list() == ["Zo\u00eb", "ann", "bob"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("a,b,1\nb,c,many\nc,d,2\n", "line 2: expected a number as the weight"),
        ("<graphml><graph><node id='1'/>", "not valid GraphML"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><graphml/>", "declares entities"),
        ("*Vertices 999999999\n*Edges\n1 2\n", "claims more than"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "not valid Matrix"),
    ],
)
def test_a_bad_file_is_refused(content, problem):
    Path("bad").write_text(content)
    with pytest.raises(AspectumError, match=problem):
        read("bad")
