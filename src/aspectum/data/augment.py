"""New training sentences made from other training sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from aspectum.records import Example, Span
from aspectum.text.clauses import NEGATION

CONNECTIVES = (", but ", ", but ", " but ", ", and ", " and ", ". ", ", ", "; ", ", while ")
_WORD = re.compile(r"[^\W\d_]+(?:['’]t)?")
_CLAUSE_END = re.compile(
    r"(?i)(?<!\d)[,.;!?]+\s+(?:(?:but|and|so)\s+)?|\s+(?:but|-+)\s+|\s+and\s+(?=(?:the|I|it|we)\s)"
)
_COPULA = re.compile(r"\b(?:is|are|was|were)\b", re.IGNORECASE)
_VERDICT = re.compile(r"(?: here)? (?:is|are|was|were)(?P<negation> not|n['’]t|)(?: \w+){1,3}\W*$")
_CLAUSE_WORDS = 12  # the most that a borrowed clause may have
_OPINION_USES, _OPINION_PURITY = 3, 0.75


class Sentence(NamedTuple):
    text: str
    aspects: tuple[tuple[Span, ...], ...]
    targets: np.ndarray  # (aspects, labels) probabilities

    def examples(self) -> list[Example]:
        return [Example(self.text, spans) for spans in self.aspects]

    def edited(self, start: int, end: int, new: str) -> Sentence:
        """With text[start:end] replaced. No aspect may lie partly in that stretch."""
        shift = len(new) - (end - start)
        aspects = tuple(
            tuple((a + shift * (a >= end), b + shift * (b > start)) for a, b in spans)
            for spans in self.aspects
        )
        return Sentence(self.text[:start] + new + self.text[end:], aspects, self.targets)

    def spans(self) -> list[Span]:
        return [span for spans in self.aspects for span in spans]


def sentences_of(examples: Sequence[Example], targets: np.ndarray) -> list[Sentence]:
    rows = defaultdict(list)
    for row, example in enumerate(examples):
        rows[example.text].append(row)
    return [
        Sentence(text, tuple(examples[row].spans for row in own), targets[own])
        for text, own in rows.items()
    ]


class Augmenter:
    """Learns its clauses, terms and opinion words from the sentences that it is given."""

    def __init__(self, sentences: Sequence[Sentence], labels: Sequence[str]) -> None:
        self._terms = [each.text[slice(*span)] for each in sentences for span in each.spans()]
        polar = {"negative", "positive"} <= {*labels}
        self._poles = [labels.index("negative"), labels.index("positive")] if polar else []
        clauses = [clause for each in sentences for clause in _clauses(each)]
        self._opinions = self._opinion_words(clauses) if polar else {}
        self._partners: list[list[Sentence]] = [[] for _ in labels]
        whole = {each.text for each in sentences}
        for clause in clauses:
            short = len(clause.text.split()) <= _CLAUSE_WORDS
            if short and (clause.text in whole or self._stands_alone(clause)):
                self._partners[int(clause.targets[0].argmax())].append(clause)
        if not any(self._partners):
            for each in sentences:
                self._partners[int(each.targets[0].argmax())].append(each)

    def _opinion_words(self, clauses: Iterable[Sentence]) -> dict[str, int]:
        """Adjectives that nearly always stand in clauses of one polarity, and that label's index.

        An adjective is taken to be a word that ends a clause such as "the food was very ...".
        """
        adjectives: Counter[str] = Counter()
        uses: dict[str, Counter[int]] = defaultdict(Counter)
        sizes: Counter[int] = Counter()
        for clause in clauses:
            if not _negated(clause.text):
                if verdict := _VERDICT.search(clause.text):
                    adjectives.update(_WORD.findall(verdict[0].lower())[-1:])
                sizes[label := int(clause.targets[0].argmax())] += 1
                for word in dict.fromkeys(match[0].lower() for match in _free_words(clause)):
                    uses[word][label] += 1
        opinions = {}
        for word, counts in uses.items():
            rates = {label: count / sizes[label] for label, count in counts.items()}
            label = max(rates, key=rates.__getitem__)
            pure = rates[label] >= _OPINION_PURITY * sum(rates.values())
            if (
                adjectives[word] > 1
                and label in self._poles
                and pure
                and counts[label] >= _OPINION_USES
            ):
                opinions[word] = label
        return opinions

    def _opinion(self, sentence: Sentence) -> list[re.Match[str]]:
        label = sentence.targets[0].argmax()
        words = _free_words(sentence)
        return [word for word in words if self._opinions.get(word[0].lower()) == label]

    def _stands_alone(self, clause: Sentence) -> bool:
        """Whether the reason for the clause's label seems to lie within it."""
        return bool(self._opinion(clause) or _VERDICT.search(clause.text))

    def change(
        self,
        sentence: Sentence,
        random: np.random.Generator,
        *,
        join: float,
        swap: float,
        reverse: float,
    ) -> Sentence:
        """In each way with the given probability."""
        for share, way in ((reverse, self.reverse), (swap, self.swap), (join, self.join)):
            if random.random() < share:
                sentence = way(sentence, random)
        return sentence

    def join(self, sentence: Sentence, random: np.random.Generator) -> Sentence:
        """With a clause or two about other things before or after it, mostly of another label."""
        for _ in range(1 + (random.random() < 0.4)):
            own = sentence.targets[random.integers(len(sentence.targets))]
            odds = np.sqrt([len(each) for each in self._partners]) * (1.25 - own)
            partners = self._partners[random.choice(len(odds), p=odds / odds.sum())]
            other = partners[random.integers(len(partners))]
            if other.text[slice(*other.aspects[0][0])].lower() in sentence.text.lower():
                continue  # it would speak of the same thing
            first, second = (sentence, other) if random.random() < 0.65 else (other, sentence)
            sentence = _joined(first, CONNECTIVES[random.integers(len(CONNECTIVES))], second)
        return sentence

    def swap(self, sentence: Sentence, random: np.random.Generator) -> Sentence:
        """With another term in an aspect's place, so that a term says less about its label."""
        aspect = int(random.integers(len(sentence.aspects)))
        term = self._terms[random.integers(len(self._terms))]
        for start, end in reversed(sentence.aspects[aspect]):
            if sum(a < end and b > start for a, b in sentence.spans()) == 1:
                sentence = sentence.edited(start, end, term)
        return sentence

    def reverse(self, sentence: Sentence, random: np.random.Generator) -> Sentence:
        """With one plain opinion turned round: by adding or dropping "not", or by its opposite."""
        stretches = [each for each in _stretches(sentence) if each[2]] if self._poles else []
        for index in random.permutation(len(stretches)):
            start, end, members = stretches[index]
            clause = _cut(sentence, start, end, members)
            labels = {*clause.targets.argmax(1).tolist()}
            if len(labels) > 1 or not labels <= {*self._poles}:
                continue
            if edit := self._reversal(clause, labels.pop(), random):
                targets = sentence.targets.copy()
                targets[np.ix_(members, self._poles)] = targets[np.ix_(members, self._poles[::-1])]
                text, aspects, _ = sentence.edited(start + edit[0], start + edit[1], edit[2])
                # In "good food, wine and beer", the change may reach the other aspects or not.
                kept = [*members]
                for other in (each for each in stretches if each[2] is not members):
                    if self._stands_alone(_cut(sentence, *other)):
                        kept += other[2]
                return Sentence(text, tuple(aspects[i] for i in kept), targets[kept])
        return sentence

    def _reversal(
        self, clause: Sentence, label: int, random: np.random.Generator
    ) -> tuple[int, int, str] | None:
        """What to put in place of which stretch, if the clause says one plain thing."""
        text, opinions = clause.text, self._opinion(clause)
        first, last = min(clause.spans())[0], max(end for _, end in clause.spans())
        verdict = _VERDICT.match(text, last)  # "... is (not) very good"
        if verdict and (_negated(text[:last]) or _COPULA.search(text, 0, last)):
            return None
        if verdict and verdict["negation"]:
            return *verdict.span("negation"), ""
        if _negated(text) or len(opinions) > 1:
            return None
        word = opinions[0] if opinions else None
        leads = word and text[word.end() : first] == " "  # "good ..."
        follows = word and verdict and word.start() > last
        opposites = [each for each, its in self._opinions.items() if its != label]
        if word and (leads or follows) and opposites and random.random() < 0.5:
            return *word.span(), opposites[random.integers(len(opposites))]
        if verdict:
            return *verdict.span("negation"), " not" if random.random() < 0.7 else "n't"
        return (word.start(), word.start(), "not ") if word and leads else None


def _negated(text: str) -> bool:
    return any(NEGATION.fullmatch(word.lower().replace("’", "'")) for word in _WORD.findall(text))


def _free_words(sentence: Sentence) -> list[re.Match[str]]:
    """Those outside every aspect."""
    spans = sentence.spans()
    words = _WORD.finditer(sentence.text)
    return [
        word for word in words if not any(a < word.end() and b > word.start() for a, b in spans)
    ]


def _stretches(sentence: Sentence) -> list[tuple[int, int, list[int]]]:
    """Each clause's offsets, and the aspects that lie wholly in it."""
    cuts = [edge for match in _CLAUSE_END.finditer(sentence.text) for edge in match.span()]
    edges = [0, *cuts, len(sentence.text)]
    outer = [(spans[0][0], spans[-1][1]) for spans in sentence.aspects]
    return [
        (start, end, [i for i, (a, b) in enumerate(outer) if start <= a and b <= end])
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]


def _cut(sentence: Sentence, start: int, end: int, members: list[int]) -> Sentence:
    aspects = tuple(tuple((a - start, b - start) for a, b in sentence.aspects[i]) for i in members)
    return Sentence(sentence.text[start:end], aspects, sentence.targets[members])


def _clauses(sentence: Sentence) -> list[Sentence]:
    """Those with aspects that all have one label."""
    clauses = [_cut(sentence, *stretch) for stretch in _stretches(sentence) if stretch[2]]
    return [clause for clause in clauses if len({*clause.targets.argmax(1)}) == 1]


def _joined(first: Sentence, connective: str, second: Sentence) -> Sentence:
    last = max(end for _, end in first.spans())
    head = first.text[:last] + first.text[last:].rstrip(" .!?") + connective
    moved = second.edited(0, 0, head)
    targets = np.concatenate([first.targets, second.targets])
    return Sentence(moved.text, first.aspects + moved.aspects, targets)
