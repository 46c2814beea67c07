"""Communities and purchases: beside scikit-learn, and on a million nodes."""

import argparse
import timeit

import numpy as np
import polars as pl
from measure import aspectum, show

from aspectum.data.table import ReadOptions
from aspectum.files import data_folder
from aspectum.social.reading import read_network
from aspectum.social.spectral import Spectrum

BLOCKS, EDGES_A_NODE, BETWEEN = 10, 10, 0.2


def write_planted(name: str, nodes: int) -> np.ndarray:
    """Equal blocks of shuffled nodes. A fifth of the edges join nodes at random."""
    random, size = np.random.default_rng(0), nodes // BLOCKS
    source, anywhere = random.integers(nodes, size=(2, nodes * EDGES_A_NODE))
    target = np.where(
        random.random(len(source)) < BETWEEN, anywhere, source // size * size + anywhere % size
    )
    names = random.permutation(nodes)
    pl.DataFrame([names[source], names[target]]).write_csv(
        name, separator=" ", include_header=False
    )
    return np.argsort(names) // size


def networks(options: argparse.Namespace) -> None:
    from sklearn.cluster import SpectralClustering
    from sklearn.metrics import adjusted_rand_score

    aau = data_folder() / "aau/friendships.reviews.txt"
    adjacency = read_network(aau, ReadOptions()).adjacency
    stock = SpectralClustering(4, affinity="precomputed", random_state=0)
    theirs = min(timeit.repeat(lambda: stock.fit(adjacency), number=1, repeat=3))
    show("aau, SpectralClustering, told k", f"{theirs:.2f} s")
    for method in ("regularised", "ratio-cut"):
        ours = min(
            timeit.repeat(lambda m=method: Spectrum(adjacency, m).communities(), number=1, repeat=3)
        )
        show(f"aau, {method}, choosing k", f"{ours:.2f} s", theirs / ours)
    aspectum("train", "experiment=purchases", "checkpoint=model", "plots=false")
    with aau.open(encoding="utf-8") as source, open("tenfold.txt", "w", encoding="utf-8") as copy:
        lines = source.read().splitlines()
        for number in range(10):
            for line in lines:
                named = line.startswith(("user:", "friends:"))
                key, _, names = line.partition(":")
                numbered = "\t".join(f"{name}{number}" for name in names.strip().split("\t"))
                copy.write(f"{key}: {numbered}\n" if named else f"{line}\n")
    for graph, name in ((aau, "aau"), ("tenfold.txt", "ten copies of aau")):
        for command in (["communities"], ["purchases", "--model", "model"]):
            cost = aspectum(*command, graph, "-o", "out.csv")
            show(f"aspectum {command[0]}, {name}", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    for nodes in (100_000, 1_000_000):
        truth = write_planted("planted.txt", nodes)
        cost = aspectum("communities", "planted.txt", "-o", "out.csv")
        found = pl.read_csv("out.csv")
        agreement = adjusted_rand_score(truth[found["node"]], found["community"])
        show(
            f"planted, {nodes:,} nodes: k = {found['community'].max()}, Rand index {agreement:.4f}",
            f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB",
        )
