"""Documents as the table that training reads: a row for each opinion."""

from collections.abc import Iterable, Iterator, Set

from aspectum.records import NOWHERE, Document

_OFFSETS = {"aspect": "start", "opinion": "opinion_start"}


def opinion_header(parts: Set[str], *, offsets: bool = True) -> list[str]:
    """`parts` are those of aspect, opinion and category that the table is to have."""
    own = [part for part in ("aspect", "opinion", "category") if part in parts]
    return [
        "text",
        *own,
        "label",
        *(_OFFSETS[part] for part in own if offsets and part in _OFFSETS),
    ]


def opinion_rows(documents: Iterable[Document], header: list[str]) -> Iterator[list[str]]:
    """A text without any opinion has one row, with the text alone."""
    for text, opinions, *_ in documents:
        rows = []
        for label, aspect, opinion, category in opinions:
            if NOWHERE in (*aspect, opinion):
                continue
            rows.append(row := {"label": label or "", "category": category or ""})
            for part, spans in (("aspect", aspect), ("opinion", [opinion] if opinion else [])):
                row[part] = text[slice(*spans[0])] if spans else ""
                row[_OFFSETS[part]] = " ".join(str(start) for start, _ in spans)
        for row in rows or [{}]:
            yield [text, *(row.get(name, "") for name in header[1:])]
