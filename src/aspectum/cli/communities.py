"""`aspectum communities`."""

import logging
from argparse import Namespace
from pathlib import Path

import numpy as np
import polars as pl

from aspectum.cli.writing import destination, separator_for
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.outputs import OutputFolder, check_files
from aspectum.reports.spreadsheet import csv_bytes, csv_rows
from aspectum.reports.terminal import counts_line, table
from aspectum.social.network import SocialNetwork
from aspectum.social.reading import SAMPLE, read_communities, read_network
from aspectum.social.spectral import NO_COMMUNITY, Spectrum, modularity

log = logging.getLogger(__name__)

_LISTED = 20  # community sizes


def run(options: Namespace) -> int:
    inputs = [network_path(each) for each in (options.graph, options.labels) if each]
    check_files([options.output], inputs)
    if plots := options.plots and OutputFolder(options.plots, "plots", inputs):
        plots.check()
    network = open_network(options.graph, options)
    known = None
    if options.labels:
        path = inputs[1]
        known = _known(network, read_communities(path, ReadOptions(options.encoding)), path)
    spectrum, communities = find_communities(network, options)
    write_table(pl.DataFrame({"node": network.names, "community": communities}), options.output)

    show = print if options.output else log.info  # standard output may be the table
    if options.sizes:
        ks = range(2, min(10, len(communities)) + 1)
        rows = [[str(k), _sizes(spectrum.communities(k))] for k in ks]
        show(table([["k", "sizes"], *rows], left=2))
    if options.modularity:
        show(f"Modularity: {modularity(network.adjacency, communities):.3f}")
    if known is not None:
        from sklearn import metrics

        pair = known[known != ""], communities[known != ""]
        show(
            f"Against the {len(pair[0]):,} known labels: "
            f"adjusted Rand index {metrics.adjusted_rand_score(*pair):.3f}, "
            f"normalised mutual information {metrics.normalized_mutual_info_score(*pair):.3f}"
        )
    if plots:
        from aspectum.reports.network_plots import draw_network  # loads matplotlib

        with plots.filling() as draft:
            draw_network(draft, spectrum, communities)
    return 0


def network_path(given: str | Path) -> Path:
    return SAMPLE if str(given) == "sample" and not Path(given).is_file() else Path(given)


def open_network(given: str | Path, options: Namespace) -> SocialNetwork:
    return read_network(network_path(given), ReadOptions(options.encoding))


def find_communities(network: SocialNetwork, options: Namespace) -> tuple[Spectrum, np.ndarray]:
    if options.seed < 0:
        raise AspectumError("--seed must not be negative.")
    if options.unweighted:
        network.adjacency.data[:] = 1
    spectrum = Spectrum(network.adjacency, options.method, options.k, options.seed)
    communities = spectrum.communities()
    log.info(f"{len(communities):,} nodes and {network.adjacency.nnz // 2:,} edges.")
    if network.counts:
        log.info(f"{counts_line(network.counts).capitalize()}.")
    log.info(f"{communities.max():,} communities: {_sizes(communities)}.")
    if apart := int((communities == NO_COMMUNITY).sum()):
        log.info(f"Nodes without an edge to any of them, given community 0: {apart:,}.")
    return spectrum, communities


def write_table(frame: pl.DataFrame, path: Path | None) -> None:
    separator = separator_for(path)
    with destination(path) as file:
        file.write(csv_rows([frame.columns], separator) + csv_bytes(frame, separator))


def _sizes(communities: np.ndarray) -> str:
    sizes = np.bincount(communities)[1:]
    return ", ".join(map(str, sizes[:_LISTED])) + ", ..." * (len(sizes) > _LISTED)


def _known(network: SocialNetwork, labels: dict[str, str], path: Path) -> np.ndarray:
    """Each node's label, or "". A GML node may go by its name or by its id."""
    keys = (network.names.to_list(), network.about.get("id", ()))
    known = max(
        ([labels.get(key, "") for key in each] for each in keys),
        key=lambda own: sum(map(bool, own)),
    )
    if not any(known):
        raise AspectumError(f"{path} gives the community of no node in {network.path}.")
    return np.array(known)
