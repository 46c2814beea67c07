"""SemEval XML: 2014's `aspectTerm`, which MAMS uses too, and the `Opinion` of 2015 and 2016."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from aspectum.data.readers.marked import IMPLICIT, Marked, marked_table, sentence_rows
from aspectum.data.table import ReadOptions, Row, Table
from aspectum.errors import AspectumError


def recognises(head: list[str]) -> bool:
    return head[0].startswith(("<?xml", "<sentences", "<Reviews", "<!--", "<!DOCTYPE"))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    table = marked_table(path, "sentence")
    table.rows = _rows(table, dropwhile(str.isspace, lines))
    return table


class _LineSource:
    """Hands the parser decoded lines, so that one encoding option serves every format."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def read(self, size: int = -1) -> str:
        return next(self._lines, "")


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    path, number, has_terms = table.path, 0, False
    try:
        for _, element in iterparse(_LineSource(lines)):
            if element.tag.rpartition("}")[2] != "sentence":
                continue
            number += 1
            if element.get("OutOfScope", "").upper() == "TRUE":  # nobody marked its aspects
                table.counts["sentences out of scope left out"] += 1
            else:
                terms = _terms(table, element)
                has_terms |= any(table.by_opinion or each.aspect != IMPLICIT for each in terms)
                name, text = element.get("id", str(number)), element.findtext("{*}text", "")
                yield from sentence_rows(table, number, name, text, terms)
            element.clear()
    except ParseError as error:
        raise AspectumError(f"{path} is not well-formed XML, or is cut off: {error}.") from error
    except DefusedXmlException as error:
        raise AspectumError(f"{path} declares XML entities, which are refused.") from error
    if not has_terms:
        raise AspectumError(
            f"{path} has no <aspectTerm> in a <sentence>, nor an <Opinion> with a target."
        )


def _terms(table: Table, sentence: Element) -> list[Marked]:
    """A category of 2014 belongs to the sentence, and is no part of the rows by aspect."""
    tags = {"aspectTerm": "term", "Opinion": "target"} | (
        {"aspectCategory": ""} if table.by_opinion else {}
    )
    opinions = []
    for tag, name in tags.items():
        for element in sentence.iterfind(f".//{{*}}{tag}"):
            get = element.attrib.get
            implicit = tag != "aspectTerm" and get(name, "NULL") == "NULL"
            aspect = IMPLICIT if implicit else (get(name, ""), get("from", ""), get("to", ""))
            opinions.append(Marked(aspect, get("polarity", ""), category=get("category", "")))
    return opinions
