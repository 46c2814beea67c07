"""Labelled sentences made from patterns.txt."""

import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

from aspectum.data.edits import joined, rewritten
from aspectum.records import Document, Opinion

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\$([a-z]+)")
_MARK = re.compile(r"[<>}]|\{[+-]")
_SPARE_SPACE = re.compile(r"^ +| +$| +(?=[ ,])")
_LINKS = {True: (" and", ", and", ","), False: (" but", ", but", ", although", ", yet", ", though")}
_PARTS = frozenset({"aspect", "opinion", "offsets"})


class Patterns:
    def __init__(self, random: Random, nouns: Sequence[str] = ()) -> None:
        """Without `nouns`, only the patterns that come before that slot's comment are used."""
        text = Path(__file__).with_suffix(".txt").read_text("utf-8")
        lines = (text if nouns else text.partition("# $noun")[0]).splitlines()
        lines = [line for line in lines if line and not line.startswith("#")]
        self.slots = dict(line.split(" = ") for line in lines if " = " in line)
        self.slots["noun"] = "|".join(nouns)
        self.patterns, self.random = [line for line in lines if " = " not in line], random

    def sentence(self) -> Document:
        """One clause, or two that agree or contrast."""
        first = self._clause()
        if self.random.random() < 0.25:
            second = self._clause()
            agree = first.opinions[0].polarity == second.opinions[0].polarity
            link = self.random.choice(_LINKS[agree])
            first = joined([first._replace(text=first.text + link), second])
        return first._replace(
            text=first.text[0].upper() + first.text[1:] + self.random.choice("....!")
        )

    def _expanded(self, pattern: str) -> str:
        while choice := _CHOICE.search(pattern):
            chosen = self.random.choice(choice[1].split("|")).strip()
            pattern = pattern[: choice.start()] + chosen + pattern[choice.end() :]
        return _SLOT.sub(lambda slot: self._expanded(f"({self.slots[slot[1]]})"), pattern)

    def _clause(self) -> Document:
        marked = self._expanded(self.random.choice(self.patterns))
        marked = _SPARE_SPACE.sub("", re.sub(r"(?<=\{[+-]) +| +(?=\})", "", marked))
        aspect = ((marked.index("<"), marked.index(">")),) if "<" in marked else ()
        label = "positive" if "{+" in marked else "negative"
        opinion = Opinion(label, aspect, (marked.index("{"), marked.index("}")))
        return rewritten(Document(marked, (opinion,), _PARTS), _MARK, lambda _: "")
