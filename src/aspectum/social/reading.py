"""Reading a network: blocks of users, a list of edges, or GML."""

import logging
import re
from collections import Counter
from pathlib import Path

import polars as pl

from aspectum.data.readers import open_table, users
from aspectum.data.table import ReadOptions, plain_name
from aspectum.errors import AspectumError, undecodable
from aspectum.social.network import SocialNetwork, connect

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parents[1] / "data" / "sample" / "network.txt"

_HEAD = 4000  # characters that choose the reader
_GML = re.compile(r"^\s*graph\s*\[", re.MULTILINE)
_TITLE_LINES = 20
_COLUMN = re.compile(
    r"(source|target|src|dst|from|to|node|user|friend|name|vertex|id|community|cluster|label)+[12ab]?"
)


def read_network(path: Path, options: ReadOptions) -> SocialNetwork:
    text = _decoded(path, options)
    if users.recognises(text[: 25 * _HEAD].splitlines()):
        log.info("Read %s: blocks of a user and their friends.", path)
        return _user_blocks(path, options)
    if _GML.search(text, 0, _HEAD):
        log.info("Read %s: GML.", path)
        return _gml(path, text)
    pairs, counts = _pairs(path, text)
    del text
    network = connect(path, pl.Series(dtype=pl.String), *pairs.iter_columns(), listed_twice=False)
    network.counts += counts
    return network


def read_communities(path: Path, options: ReadOptions) -> dict[str, str]:
    """Known communities by node: a list of `node community`, or a network that states them."""
    text = _decoded(path, options)
    if users.recognises(text[: 25 * _HEAD].splitlines()) or _GML.search(text, 0, _HEAD):
        network = read_network(path, options)
        return {k: v for k, v in zip(network.names, network.about["cluster"], strict=True) if v}
    return dict(_pairs(path, text)[0].rows())


def _decoded(path: Path, options: ReadOptions) -> str:
    try:
        text = path.read_text(options.codec)
    except UnicodeError as error:
        raise undecodable(path, options.codec) from error
    if "\0" in text[:_HEAD]:
        raise undecodable(path, options.codec)
    return text


def _user_blocks(path: Path, options: ReadOptions) -> SocialNetwork:
    blocks: dict[str, list[str]] = {}
    with open_table(path, options) as table:
        for number, cells in table.rows:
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


def _gml(path: Path, text: str) -> SocialNetwork:
    import networkx

    try:
        # As a multigraph, since networkx would refuse an edge that is listed twice.
        graph = networkx.parse_gml(_GML.sub("graph [ multigraph 1 ", text, 1), label=None)
    except (networkx.NetworkXError, TypeError, RecursionError) as error:
        raise AspectumError(f"{path} is not valid GML, or is cut off: {error}") from error
    names = {node: str(label) for node, label in graph.nodes("label") if label is not None}
    if len(set(names.values())) < len(graph):
        names = {node: str(node) for node in graph}
    ends = (
        pl.Series([names[edge[side]] for edge in graph.edges()], dtype=pl.String) for side in (0, 1)
    )
    network = connect(
        path, pl.Series(list(names.values()), dtype=pl.String), *ends, listed_twice=False
    )
    network.about = {
        "id": [str(node) for node in graph],
        "cluster": [str(value) for _, value in graph.nodes("value", default="")],
    }
    return network


def _pairs(path: Path, text: str) -> tuple[pl.DataFrame, Counter[str]]:
    """The first two cells of each line, without comments, titles and a header."""
    lines = pl.Series("line", [text]).str.split("\n").explode().to_frame()
    lines = lines.with_row_index("number", 1).filter(
        pl.col("line").str.contains(r"[^\s,;]") & ~pl.col("line").str.contains(r"^\s*[#%]")
    )
    if lines.is_empty():
        raise AspectumError(f"{path} is empty.")
    last = re.sub('"[^"]*"', "", lines["line"][-1].strip())
    separator = next((each for each in "\t;,|" if each in last), " ")
    line = pl.col("line")
    if separator == " ":
        line = line.str.strip_chars().str.replace_all(r"\s{2,}|\t", " ")
    lines = lines.with_columns(line)
    head = [
        [cell.strip(' "') for cell in each.split(separator)]
        for each in lines["line"][:_TITLE_LINES]
    ]
    skipped, first = _above_data(head)
    lines = lines[skipped:]
    names = [str(column) for column in range(first + 3)]
    try:
        cells = pl.read_csv(
            lines.select("line").write_csv(include_header=False, quote_style="never").encode(),
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(names, pl.String),
            truncate_ragged_lines=True,
            missing_columns="insert",
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError as error:
        raise AspectumError(f"{path}: a quotation mark is not closed or not doubled.") from error
    cells = cells.select(pl.col(names[first:]).str.strip_chars().fill_null(""))
    source, target, more = cells.iter_columns()
    # With spaces as the separator, a third cell that is no weight means that a name holds a space.
    wordy = more.str.contains(r"^[^\d{+.-]") & (separator == " ")
    if (bad := (source == "") | (target == "") | wordy).any():
        raise AspectumError(
            f"{path}, line {lines['number'][int(bad.arg_max() or 0)]}: expected two names. "
            "If names hold spaces, separate them with tabs or commas."
        )
    log.info(
        f"Read {path}: names in columns {first + 1} and {first + 2}, split by {separator!r}; "
        f"lines above the data: {skipped}."
    )
    return cells[:, :2], +Counter({"edges whose weight is not used": int((more != "").sum())})


def _above_data(head: list[list[str]]) -> tuple[int, int]:
    """How many lines are titles or the header, and 1 if the first column only numbers the rows."""
    for index, cells in enumerate(head):
        first = int(len(cells) > 2 and cells[0] in ("", "index"))
        names = [plain_name(cell) for cell in cells[first : first + 2]]
        header = len(names) == 2 and all(map(_COLUMN.fullmatch, names))
        if (
            header
            and not any({*cells} & {*other} - {""} for other in head[index + 1 :])
            and not _like_data(names, head[index + 1 :])
        ):
            return index + 1, first
    numbered = [len(cells) > 1 and cells[0].isdecimal() and cells[1].isdecimal() for cells in head]
    if numbered[-1] and all(numbered[numbered.index(True) :]):
        return numbered.index(True), 0
    return next((index for index, cells in enumerate(head) if len(cells) > 1 and cells[1]), 0), 0


def _like_data(names: list[str], below: list[list[str]]) -> bool:
    """`user1 user2` is a header above `ann bob`, but an edge above `user3 user4`."""
    return (
        any(re.fullmatch(rf"{names[0][:-1]}\d+", cells[0]) for cells in below)
        and names[0][-1] in "12"
    )
