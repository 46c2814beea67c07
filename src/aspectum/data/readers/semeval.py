"""SemEval-2014 XML, which MAMS uses too."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from aspectum.data.table import ReadOptions, Row, Table
from aspectum.errors import AspectumError


def recognises(head: list[str]) -> bool:
    return head[0].startswith(("<?xml", "<sentences", "<!--", "<!DOCTYPE"))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    header = ["id", "text", "aspect", "start", "end", "label"]
    bare: list[str] = []
    rows = _rows(path, dropwhile(str.isspace, lines), bare)
    return Table(path, header, rows, "sentence", bare_texts=bare)


class _LineSource:
    """Hands the parser decoded lines, so that one encoding option serves every format."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def read(self, size: int = -1) -> str:
        return next(self._lines, "")


def _rows(path: Path, lines: Iterator[str], bare: list[str]) -> Iterator[Row]:
    number = terms = 0
    try:
        for _, element in iterparse(_LineSource(lines)):
            if element.tag.rpartition("}")[2] != "sentence":
                continue
            number += 1
            text = element.findtext("{*}text", "")
            for index, term in enumerate(element.iterfind(".//{*}aspectTerm")):
                terms += 1
                cells = [term.get(name, "") for name in ("term", "from", "to", "polarity")]
                yield number, [f"{element.get('id', number)}_{index}", text, *cells]
            if text.strip() and element.find(".//{*}aspectTerm") is None:
                bare.append(text)
            element.clear()
    except ParseError as error:
        raise AspectumError(f"{path} is not well-formed XML, or is cut off: {error}.") from error
    except DefusedXmlException as error:
        raise AspectumError(f"{path} declares XML entities, which are refused.") from error
    if not terms:
        raise AspectumError(f"{path} has no <aspectTerm> in a <sentence>, as SemEval-2014 XML has.")
