"""A review's sentences without its markup, and where they stand in the original."""

import html
import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from sentencex import get_sentence_boundaries

from aspectum.records import Span

_MARKUP = re.compile(
    r"(?P<block></?(?:br|p|div|li|ul|ol|h[1-6]|tr|td)\b[^<>]{0,200}>)"
    r"|(?P<tag></?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]{0,500})?\s?/?>)"
    r"|&#?\w{2,8};|(?P<quote>\\+['\"])|(?P<broken>[\ud800-\udfff])",
    re.IGNORECASE,
)
_MAY_HAVE_MARKUP = re.compile(r"[<&\\\ud800-\udfff]")
_WRAPPED_LINE = re.compile(r"\r(?<=[\w,]\r)\n(?=[a-z])|\n(?<=[\w,]\n)(?=[a-z])")
# The splitter keeps whole what quotes or brackets enclose. Reviews have stray ones, as in :( and
# '09, which would join all that follows them.
_QUOTE = re.compile(r"""["“”„‟«»‹›`()\[\]{}<>（）「」『』《》〈〉]|(?<!\w)['‘’‚‛]|['‘’](?!\w)""")
_FACE_AT_END = re.compile(r"(?<=\s)[:;=]-?[()]+\s+(?=[A-Z])")
_LONGEST = 1000  # characters; every mention keeps its sentence, so an endless one is cut
_PASSAGE = 400  # characters
TELLING = 40  # letters, from which two writers seldom hit on the same sentence
_PAUSE = re.compile(r".*[,;:]\s|.*\s", re.DOTALL)


class PlainText:
    """HTML tags are dropped or end a sentence; entities and escaped quotes become characters."""

    def __init__(self, original: str) -> None:
        self.text = original
        self._edits: list[tuple[int, int, int, int]] = []  # here start and end, original the same
        if _MAY_HAVE_MARKUP.search(original):
            self._shift = 0
            self.text = _MARKUP.sub(self._replace, original)

    def _replace(self, match: re.Match[str]) -> str:
        replacements = {"block": "\n\n", "tag": " ", "quote": match[0][-1], "broken": "\ufffd"}
        new = replacements[match.lastgroup] if match.lastgroup else html.unescape(match[0])
        if new != match[0]:
            start = match.start() - self._shift
            self._edits.append((start, start + len(new), *match.span()))
            self._shift += len(match[0]) - len(new)
        return new

    def original(self, start: int, end: int) -> Span:
        """The stretch of the original text that text[start:end] came from."""
        if not self._edits:
            return start, end
        if after := bisect_right(self._edits, start, key=lambda edit: edit[0]):
            _, new_end, old_start, old_end = self._edits[after - 1]
            start = old_start if start < new_end else old_end + start - new_end
        if after := bisect_left(self._edits, end, key=lambda edit: edit[0]):
            _, new_end, _, old_end = self._edits[after - 1]
            end = old_end + max(end - new_end, 0)
        return start, end

    def sentences(self) -> list[Span]:
        """In `text`. Together they hold every character but white space."""
        unwrapped = _WRAPPED_LINE.sub(lambda match: " " * len(match[0]), self.text)
        found = get_sentence_boundaries("en", _QUOTE.sub(" ", unwrapped))
        faces = (match.end() for match in _FACE_AT_END.finditer(self.text))
        edges = [0]
        for end in sorted({*(each["start_index"] for each in found), *faces, len(self.text)}):
            while end - edges[-1] > _LONGEST:
                pause = _PAUSE.match(self.text, edges[-1] + _LONGEST // 2, edges[-1] + _LONGEST)
                edges.append(pause.end() if pause else edges[-1] + _LONGEST)
            edges.append(end)
        spans = []
        for start, end in pairwise(edges):
            sentence = self.text[start:end]
            if length := len(sentence.strip()):
                start += len(sentence) - len(sentence.lstrip())
                spans.append((start, start + length))
        return spans


def sentences_of(text: str) -> list[str]:
    plain = PlainText(text)
    return [plain.text[start:end] for start, end in plain.sentences()]


def passages_of(text: str) -> list[str]:
    """Without markup, in runs of whole sentences: few enough to check by eye, or to train on."""
    plain, runs = PlainText(text), list[Span]()
    for start, end in plain.sentences():
        if runs and end - runs[-1][0] <= _PASSAGE:
            start = runs.pop()[0]
        runs.append((start, end))
    return [plain.text[start:end] for start, end in runs]
