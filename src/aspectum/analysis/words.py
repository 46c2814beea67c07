"""Which English words can name a topic, and what the forms of one word share.

The lists are of the language, and of no kind of product.
"""

import re
from functools import cache, lru_cache
from itertools import pairwise

import Stemmer

from aspectum.text.topics import base_form

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_AFTER_HEAD = re.compile(r"(?<=\w) (?:of|for|in|on|at|with|from|to|that) .*")

_FUNCTION = """a an the this that these those it its they them their he him his she her i me my mine
we us our you your myself itself themselves yourself one ones some any all each every both either
neither other others another such same own what which who whom when where why how there here and or
but nor so yet if as than then because though although while since until unless whether of in on at
to for from by with without about into onto over under up down out off through around after before
between away back along across against per via like unlike no not never none nothing nobody cannot
cant dont doesnt didnt isnt wasnt wont arent couldnt wouldnt havent hasnt im ive thats don doesn
didn isn wasn aren weren couldn wouldn shouldn haven hasn am is are was were be been being do does
did done doing have has had having will would can could shall should may might must very really too
quite rather pretty fairly somewhat slightly extremely incredibly absolutely totally completely
entirely highly super truly definitely certainly simply just only even still already again ever
always often sometimes usually constantly continuously frequently now anymore longer almost nearly
barely hardly much many more most less least few little bit lot lots kind kinda sort way far enough
also actually especially exactly probably maybe however overall else something anything everything
someone anyone everyone everywhere anywhere once twice first two three several whole real right
properly correctly unfortunately sadly etc ll ve re total complete absolute major plenty"""
# These carry a sentence, and say nothing alone.
_LIGHT = """keep get make take give go come put let seem become turn start begin stop end try want
wish hope need tend think know say tell see find expect continue happen able unable due time day
week month year ton"""
_GENERAL = """product item thing stuff unit purchase buy order experience job choice money problem
issue star review rating brand reason idea people"""
_VERDICTS = """good great better best well nice fine ok okay alright decent excellent wonderful
fantastic awesome amazing perfect terrific superb outstanding fabulous brilliant incredible
exceptional phenomenal marvelous splendid lovely cool neat wow favorite favourite love adore enjoy
happy glad pleased pleasant pleasure satisfied satisfactory impressed impressive delighted thrilled
recommend thank winner hit worthwhile positive bad worse worst poor terrible horrible awful
dreadful horrid lousy crap crappy junk garbage trash rubbish suck useless worthless pointless waste
hate dislike disappointed unhappy dissatisfied unsatisfied unimpressed unpleasant unacceptable
regret annoying frustrating irritating upset angry sad sorry shame ridiculous stupid
pathetic mediocre meh average nasty disgusting gross yuck negative complaint complain return avoid
fan care bother mistake fail failure wrong fix please pls plz special downside drawback flaw"""
_DEGREES = {"big", "bigger", "biggest", "huge", "small", "minor", "main", "serious"}
_MANNER = "easy easily hard difficult impossible simple difficulty trouble pain hassle full"


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    """The same for leak, leaks and leaking, and for broke and broken."""
    return Stemmer.Stemmer("english").stemWord(base_form(word))


@cache
def _function_words() -> frozenset[str]:
    return frozenset(_FUNCTION.split())


@cache
def _keys(listed: str) -> frozenset[str]:
    return frozenset(map(word_key, listed.split()))


@lru_cache(maxsize=200_000)
def _key_if_telling(word: str) -> str | None:
    if (len(word) == 1 and word.isascii()) or word in _function_words() or "'" in word:
        return None
    key = word_key(word)
    return None if any(key in _keys(each) for each in (_LIGHT, _GENERAL, _VERDICTS)) else key


def telling_words(phrase: str) -> dict[str, str]:
    """By their keys. "hard" is one only where no word says what is hard."""
    found = [w.removesuffix("'s") for w in _WORD.findall(phrase.lower().replace("’", "'"))]
    words = (
        word
        for word, after in pairwise([*found, "a"])
        if word not in _DEGREES or after in _function_words()  # "too big", but no "big problem"
    )
    telling = {key: word for word in words if (key := _key_if_telling(word))}
    return {key: w for key, w in telling.items() if key not in _keys(_MANNER)} or telling


def naming_words(aspect: str) -> dict[str, str]:
    """The telling words up to the head: "quality" of "quality of the seams"."""
    return telling_words(_AFTER_HEAD.sub("", aspect.lower())) or telling_words(aspect)
