import csv
from collections import Counter
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.social.reading import read_communities, read_network
from aspectum.social.spectral import Spectrum, modularity

METHODS = ["regularised", "ratio-cut"]


def read(content):
    Path("graph é").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_network(Path("graph é"), ReadOptions())


def edges(network):
    return {
        frozenset((network.names[int(a)], network.names[int(b)]))
        for a, b in zip(*network.adjacency.nonzero(), strict=True)
    }


def adjacency(graph):
    return sparse.csr_array(nx.to_scipy_sparse_array(graph, weight=None, dtype=np.float32))


def planted(sizes, inside, between, seed=0):
    graph = nx.random_partition_graph(sizes, inside, between, seed=seed)
    return graph, [graph.nodes[node]["block"] for node in graph]


BLOCKS = "user: kyle\nfriends:\tKyle\tdee dee\nreview: a: b\n\n"
BLOCKS += "user: Kyle\nfriends:\tkyle\n\nuser: dee dee\nfriends:\tkyle\n"
GML = 'Creator "x"\ngraph\n[\n' + "".join(
    f'node [ id {i} label "{n}" ]\n' for i, n in enumerate(["kyle", "Kyle", "dee dee"])
)
GML += "edge [ source 0 target 1 ]\nedge [ source 2 target 0 ]\nedge [ source 1 target 0 ]\n]"
FORMS = [
    BLOCKS,
    "My friends\n\n" + BLOCKS.replace("user:", "User :").replace("\t", ", ").replace(":, ", ": "),
    GML,
    "kyle\tKyle\nkyle\tdee dee\n",
    '# a comment\nkyle   Kyle\n  kyle "dee dee"\n',
    "Friends in May\n\nSource;Target\nkyle;Kyle\n;\nkyle; dee dee\n",
    ',from,to,weight\n0,kyle,Kyle,1\n1,"kyle",dee dee,2\n',
]


@pytest.mark.parametrize("content", FORMS, ids=range(len(FORMS)))
@pytest.mark.parametrize(
    "saved", [str, str.rstrip, lambda t: "\ufeff" + t.replace("\n", "\r\n\r\n")]
)
def test_every_form_gives_the_same_network(content, saved):
    network = read(saved(content))
    assert network.names.to_list() == ["kyle", "Kyle", "dee dee"]
    assert edges(network) == {frozenset(("kyle", "Kyle")), frozenset(("kyle", "dee dee"))}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("user1 user2\nuser3 user4\n", ["user1", "user2", "user3", "user4"]),
        ("user1 user2\nann bob\n", ["ann", "bob"]),
        ("left,right\n1,2\n2,3\n", ["1", "2", "3"]),
        ("01 1\nNA null\n", ["01", "1", "NA", "null"]),
    ],
)
def test_a_header_is_told_from_an_edge(content, names):
    assert read(content).names.to_list() == names


def test_repairs_are_counted():
    network = read(
        "user: a\nfriends:\ta\tb\tb\tc\tghost\n"
        "user: b\nfriends:\ta\nuser: c\nfriends:\nuser: d\nfriends: *"
    )
    assert network.degrees.tolist() == [3, 1, 1, 0, 1]
    assert network.counts == {
        "self-loops left out": 1,
        "repeated edges counted once": 1,
        "one-way friendships made mutual": 2,
        "friends without a block of their own": 1,
    }
    assert read("a b\nb a\na a\n").counts == {
        "self-loops left out": 1,
        "repeated edges counted once": 1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("source,target\n", "graph is empty"),
        ("a a\n", "graph is empty"),
        ("user: a\nfriends:\n", "graph is empty"),
        ("a b\n\nc\nd e\n", "line 3: expected two names"),
        ("a b\ndee dee c\n", "line 2: expected two names"),
        (BLOCKS + "user: kyle\nfriends:\n", "line 10: 'kyle' has a block already"),
        (BLOCKS.replace("user: Kyle\n", ""), "line 5: 'friends:' has no 'user:'"),
        (GML[:-20], "not valid GML"),
        (b"caf\xe9 b\n", "not utf-8"),
    ],
)
def test_bad_networks(content, message):
    with pytest.raises(AspectumError, match=message):
        read(content)


NAME = st.text(st.characters(categories=["L", "N", "So"]), min_size=1, max_size=3).map("n{}".format)


@given(
    st.lists(st.tuples(NAME, NAME).filter(lambda pair: pair[0] != pair[1]), min_size=1, max_size=8),
    st.sampled_from(" \t,;"),
)
def test_any_edges_survive(pairs, separator):
    assert edges(read("".join(f"{a}{separator}{b}\n" for a, b in pairs))) == set(
        map(frozenset, pairs)
    )


@given(st.sampled_from(FORMS), st.integers(0, 100), st.binary(max_size=3))
def test_a_damaged_network_is_read_or_refused(content, percent, junk):
    cut = percent * len(content) // 100
    try:
        network = read(content[:cut].encode() + junk + content[cut + 3 :].encode())
    except AspectumError as error:
        network, message = None, str(error)
    assert "graph é" in message if network is None else network.adjacency.nnz > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("sizes", "between"), [([300, 200, 100], 0.002), ([150] * 4, 0), ([40] * 12, 0.002)]
)
def test_planted_communities_and_their_number(method, sizes, between):
    graph, truth = planted(sizes, 25 / min(sizes), between)
    found = Spectrum(adjacency(graph), method).communities()
    assert adjusted_rand_score(truth, found) == 1
    assert np.bincount(found).tolist() == [0, *sizes]
    assert modularity(adjacency(graph), found) == pytest.approx(
        nx.community.modularity(graph, graph.graph["partition"])
    )


def test_more_communities_than_the_first_look_covers():
    graph, truth = planted([30] * 33, 0.6, 0.001)
    assert adjusted_rand_score(truth, Spectrum(adjacency(graph)).communities()) == 1


def test_the_default_serves_hubs_dangling_nodes_and_components_where_the_ratio_cut_clips():
    graph, truth = planted([250, 250, 250], 0.06, 0.004)
    for node in range(0, 750, 25):
        nx.add_path(graph, [node, *range(len(graph), len(graph) + 4)])
    graph.add_edges_from(("hub", node) for node in range(0, 750, 2))
    graph.add_edges_from([("a", "b"), ("c", "d")])
    graph.add_node("alone")
    for k, last in ((None, [4, 4, 5, 5, 0]), (3, [0] * 5)):
        found = Spectrum(adjacency(graph), k=k).communities()
        assert adjusted_rand_score(truth, found[:750]) > 0.98
        assert found[-5:].tolist() == last
    assert (
        adjusted_rand_score(truth, Spectrum(adjacency(graph), "ratio-cut", 3).communities()[:750])
        < 0.1
    )


@pytest.mark.parametrize("method", METHODS)
@given(st.sets(st.sampled_from(list(combinations(range(7), 2))), min_size=1), st.integers(0, 7))
def test_any_small_graph_gets_k_communities_within_its_components(method, pairs, k):
    graph = nx.empty_graph(7)
    graph.add_edges_from(pairs)
    found = Spectrum(adjacency(graph), method, k or None).communities()
    assert {*found} - {0} == {*range(1, (k or found.max()) + 1)}
    for number in {*found} - {0}:
        first, *others = np.flatnonzero(found == number).tolist()
        assert {*others} <= nx.node_connected_component(graph, first)


@pytest.mark.parametrize("method", METHODS)
def test_the_four_communities_of_aau(shared_data, method):
    network = read_network(shared_data / "aau/friendships.reviews.txt", ReadOptions())
    known = read_communities(shared_data / "aau/friendships.reviews.results.txt", ReadOptions())
    found = Spectrum(network.adjacency, method).communities()
    assert Counter(found.tolist()) == {1: 1750, 2: 1167, 3: 683, 4: 619}
    assert list(map(str, found)) == [known[name] for name in network.names]


@pytest.mark.parametrize("seed", range(5))
def test_football(shared_data, seed):
    network = read_network(shared_data / "graphs/football.gml", ReadOptions())
    assert (
        adjusted_rand_score(
            network.about["cluster"], Spectrum(network.adjacency, seed=seed).communities()
        )
        >= 0.84
    )


def test_the_command(cli, refused):
    more = ["--sizes", "--modularity", "--labels", "sample", "--plots", "plots"]
    finished = cli("communities", "sample", "-o", "out.csv", *more)
    assert "3 communities: 50, 40, 30" in finished.err
    assert all(each in finished.out for each in ("\n10  ", "Modularity: 0.", "Rand index 1.000"))
    assert Path("out.csv").read_text().startswith("node,community\n")
    assert sorted(path.name for path in Path("plots").iterdir()) == [
        ".aspectum.json",
        "layout.png",
        "spectrum.png",
    ]
    assert cli("communities", "sample", *more[:2]).out == Path("out.csv").read_text()
    assert "121 communities among 120 nodes" in refused("communities", "sample", "-k", "121")
    Path("edges").write_text("=a b\n")
    assert list(csv.reader(cli("communities", "edges").out.splitlines()))[1] == ["'=a", "1"]
    assert "is the input" in refused("communities", "edges", "-o", "edges")
