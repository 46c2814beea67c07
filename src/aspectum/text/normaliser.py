"""From examples to the words that the classical models count.

Each step works on the different words, or on all tokens at once, never token by token in Python.
"""

import html
import re
from collections.abc import Callable, Sequence
from itertools import filterfalse, pairwise
from threading import Lock
from typing import Literal

import numpy as np
import regex

from aspectum.records import Example
from aspectum.settings import Natural, Settings
from aspectum.text.clauses import NEGATION, negated
from aspectum.text.corpus import Corpus
from aspectum.text.encoding import Numberer, Ragged, Splitter, bounds_of, renumber
from aspectum.text.tokens import PUNCTUATION, Tokenizer

_MARKUP = re.compile(r"</?[A-Za-z][^<>]{0,500}>")
_DIGIT = re.compile(r"\d")
_FACE = regex.compile(r"[:;=]['o^-]?[][()/\\|*@{}DPp]+|[][()][-^]?[:;=]|</?3")
_COARSE_TAGS = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_MAX_WORDS = 1_000_000  # remembered between calls


class NormaliserSettings(Settings, frozen=True):
    name: str  # of the YAML file that these started from, for reports
    tokenizer: Literal["default", "basic_english", "sentiment"]
    lowercase: bool
    remove_html: bool
    remove_digits: bool
    remove_punctuation: bool
    remove_stop_words: bool  # all but negations
    reduce: Literal["none", "stem", "lemma"]
    pos_suffix: bool
    mark_negation: bool
    drop_shared: Natural  # words frequent in every class; learned, so the features apply it

    def __post_init__(self) -> None:
        if self.tokenizer == "basic_english" and not self.lowercase:
            raise ValueError("basic_english always lower-cases, so lowercase must be true")


class _SentimentSplitter:
    def __init__(self) -> None:
        from nltk.tokenize.casual import TweetTokenizer

        self._split = TweetTokenizer(reduce_len=True, match_phone_numbers=False).tokenize

    def pieces(self, chunk: str) -> list[str]:
        return self._split(chunk.replace("’", "'"))

    def words(self, piece: str) -> list[str]:
        return [piece]


class Normaliser:
    def __init__(self, settings: NormaliserSettings) -> None:
        self.settings = settings
        self._tagged = settings.pos_suffix or settings.reduce == "lemma"
        self._lock = Lock()
        self._stop_words: frozenset[str] = frozenset()
        if settings.remove_stop_words:
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            self._stop_words = frozenset(filterfalse(NEGATION.fullmatch, ENGLISH_STOP_WORDS))
        self._reduce = _reducer(settings.reduce)
        self._forget()

    def _forget(self) -> None:
        self._words = [""]  # in the order met; number 0 stands for no word
        self._forms: dict[tuple[int, str, bool], str] = {}

        def number(word: str) -> int:
            self._words.append(word)
            return len(self._words) - 1

        self._numberer = Numberer(self._splitter(), number)

    def _splitter(self) -> Splitter:
        name = self.settings.tokenizer
        if name == "sentiment":
            return _SentimentSplitter()
        # Tagging needs the capitals.
        return Tokenizer(
            name, name == "basic_english" or (self.settings.lowercase and not self._tagged)
        )

    def corpus(self, examples: Sequence[Example]) -> Corpus:
        with self._lock:
            if len(self._words) > _MAX_WORDS:
                self._forget()
            texts, in_aspect = self._tokens(examples)
            used, (values,) = renumber(texts.values)
            numbers, texts = used.tolist(), Ragged(values, texts.bounds)
            words = [self._words[number] for number in numbers]

            # A token's form follows from its word, its tag and whether it is negated.
            tag_names, kinds = [""], values
            if self._tagged:
                from aspectum.text.tagging import tag  # loads TextBlob

                tag_names, tags = tag(words, texts)
                kinds = kinds * len(tag_names) + tags
            kinds = 2 * kinds + (negated(words, texts) if self.settings.mark_negation else 0)
            different, (kinds,) = renumber(kinds)
            shape = (len(words), len(tag_names), 2)
            parts = np.transpose(np.unravel_index(different, shape)).tolist()
            forms = [self._form(numbers[word], tag_names[t], bool(n)) for word, t, n in parts]

        vocabulary = sorted({"", *forms})  # sorted, so that earlier calls leave no trace
        place = {form: index for index, form in enumerate(vocabulary)}
        values = np.array([place[form] for form in forms], np.int32)[kinds]
        corpus = Corpus(vocabulary, Ragged(values, texts.bounds), in_aspect)
        return corpus.without(np.arange(len(vocabulary)) == 0) if "" in forms[1:] else corpus

    def _tokens(self, examples: Sequence[Example]) -> tuple[Ragged, np.ndarray | None]:
        clean = _without_markup if self.settings.remove_html else str
        if not examples[0].spans:
            return self._numberer.texts(clean(example.text) for example in examples), None
        edges = [example.edges for example in examples]
        stretches = self._numberer.texts(
            clean(example.text[start:end])
            for example, each in zip(examples, edges, strict=True)
            for start, end in pairwise(each)
        )
        is_aspect = np.array([index % 2 for each in edges for index in range(len(each) - 1)], bool)
        firsts = bounds_of(np.array([len(each) - 1 for each in edges]))
        texts = Ragged(stretches.values, stretches.bounds[firsts])
        return texts, is_aspect.repeat(stretches.lengths)

    def _form(self, number: int, tag: str, denied: bool) -> str:
        """What a token becomes; nothing if it is dropped."""
        key, settings, word = (number, tag, denied), self.settings, self._words[number]
        if (known := self._forms.get(key)) is not None:
            return known
        is_face = settings.tokenizer == "sentiment" and _FACE.fullmatch(word)
        if settings.lowercase and not is_face:
            word = word.lower()
        if not is_face and (
            (settings.remove_digits and _DIGIT.search(word))
            or (settings.remove_punctuation and PUNCTUATION.fullmatch(word))
            or word.lower() in self._stop_words
        ):
            word = ""
        if word:
            coarse = _COARSE_TAGS.get(tag[:2])
            word = self._reduce(word, coarse)
            word += f"_{coarse or tag}" * settings.pos_suffix + "_NEG" * denied
        self._forms[key] = word
        return word


def _without_markup(text: str) -> str:
    return html.unescape(_MARKUP.sub(" ", text) if "<" in text else text)


def _reducer(kind: str) -> Callable[[str, str | None], str]:
    if kind == "stem":
        import Stemmer

        stem = Stemmer.Stemmer("english").stemWord
        return lambda word, part: stem(word)
    if kind == "lemma":
        from aspectum.text.inflections import getAllLemmas

        return lambda word, part: getAllLemmas(word, part).get(part, [word])[0] if part else word
    return lambda word, part: word
