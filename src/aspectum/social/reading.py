"""Reading a network: blocks of users, a list of edges, or a graph format."""

import logging
from io import TextIOWrapper
from pathlib import Path
from unicodedata import normalize

import polars as pl

from aspectum.data.readers import open_table, users
from aspectum.data.readers.compressed import unpacked
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError, undecodable
from aspectum.social.edge_lists import read_edges
from aspectum.social.graph_files import graph_format, read_graph
from aspectum.social.network import SocialNetwork, connect

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parents[1] / "data" / "sample" / "network.txt"

_HEAD = 100_000  # characters that choose the reader


def read_network(path: Path, options: ReadOptions) -> SocialNetwork:
    text = _decoded(path, options)
    if users.recognises(text[:_HEAD].splitlines()):
        log.info("Read %s: blocks of a user and their friends.", path)
        return _user_blocks(path, options)
    if form := graph_format(text):
        log.info("Read %s: %s.", path, form)
        return read_graph(path, text, form)
    edges = read_edges(path, text)
    del text
    return connect(path, pl.Series(dtype=pl.String), *edges)


def read_communities(path: Path, options: ReadOptions) -> dict[str, str]:
    """Known communities by node: a list of `node community`, or a network that states them."""
    text = _decoded(path, options)
    if users.recognises(text[:_HEAD].splitlines()) or graph_format(text):
        network = read_network(path, options)
        known = zip(network.names, network.about.get("cluster", ()), strict=False)
        return {name: community for name, community in known if community}
    return dict(read_edges(path, text)[:, :2].rows())


def _decoded(path: Path, options: ReadOptions) -> str:
    try:
        with unpacked(path) as file:
            text = TextIOWrapper(file, options.codec).read()
    except UnicodeError as error:
        raise undecodable(path, options.codec) from error
    if "\0" in text[:_HEAD]:
        raise undecodable(path, options.codec)
    return normalize("NFC", text)  # so that a name is one node, however its accents are stored


def _user_blocks(path: Path, options: ReadOptions) -> SocialNetwork:
    blocks: dict[str, list[str]] = {}
    with open_table(path, options) as table:
        for number, cells in table.rows:
            cells[:2] = (normalize("NFC", each) for each in cells[:2])
            if not cells[0] or cells[0] in blocks:
                problem = f"{cells[0]!r} has a block already" if cells[0] else "the name is missing"
                raise AspectumError(f"{table.place(number)}: {problem}.")
            blocks[cells[0]] = cells
    lists = [cells[1] for cells in blocks.values()]
    # A name may hold a space, so spaces separate names only in a file that has nothing else.
    separator = next((each for each in "\t,;" if any(each in friends for friends in lists)), None)
    friends = [
        [each] if each in blocks else list(filter(None, map(str.strip, each.split(separator))))
        for each in lists
    ]
    names = pl.Series(list(blocks), dtype=pl.String)
    sources = pl.Series(
        [name for name, own in zip(blocks, friends, strict=True) for _ in own], dtype=pl.String
    )
    targets = pl.Series([friend for own in friends for friend in own], dtype=pl.String)
    network = connect(path, names, sources, targets, listed_twice=True)
    unknown = [""] * (len(network.names) - len(names))
    columns = zip(users.KEYS, zip(*blocks.values(), strict=True), strict=True)
    network.about = {key: [*values, *unknown] for key, values in columns}
    return network
