"""What the teacher is asked about: passages of raw reviews, and terms in their sentences."""

import lzma
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

from corpus import documents

from aspectum.data.extra import EvaluatedTexts
from aspectum.records import Document, Example, documents_of, examples_of, words_key
from aspectum.text.sentences import passages_of, sentences_of
from aspectum.training.distillation import mark_terms

# Words are drawn from the sources in these proportions, and 0.7 for one that is not listed. Ahead
# are the products that no labelled set has, and the sources that complain most.
_WEIGHTS = dict.fromkeys(("dmaste_book", "dmaste_grocery", "dmaste_pet", "dmaste_toy"), 4.0)
_WEIGHTS |= dict.fromkeys(("dmaste_electronics", "dmaste_fashion", "dmaste_home"), 2.0)
_WEIGHTS |= {
    "amazon_polarity": 6,
    "blitzer_kitchen": 4,
    "blitzer_electronics": 3,
    "amazon_mixed": 2,
}
_WEIGHTS |= {"android_apps": 3.5, "tripadvisor_hotels": 2.5, "yelp_restaurants": 2.5}
_WEIGHTS |= {"flipkart_laptops": 1.5, "skytrax_seats_lounges": 1.5}
_TERM_WEIGHTS = {"yelp_restaurants": 12, "subjqa_restaurants": 5, "flipkart_laptops": 4}
_TERM_WEIGHTS |= {"blitzer_electronics": 8, "dmaste_electronics": 6, "subjqa_electronics": 5}
_USUAL_WEIGHT = 0.7
_PASSAGES_OF_A_REVIEW = 4
_SINGLE_SENTENCES = 0.3  # the share of passages that are taken apart


def reviews_by_source(folder: Path, held: EvaluatedTexts) -> dict[str, list[str]]:
    sources = {}
    for path in sorted(folder.glob("*.txt.xz")):
        lines = lzma.decompress(path.read_bytes()).decode().splitlines()
        sources[path.name.partition(".")[0]] = [
            d.text for d in held.without([*map(Document, lines)])
        ]
    return sources


def passages(reviews: Mapping[str, list[str]], held: EvaluatedTexts, random: Random) -> list[str]:
    """In an order of which any beginning is a good mix."""

    def cut(review: str) -> list[str]:
        runs = passages_of(review)
        runs = random.sample(runs, min(len(runs), _PASSAGES_OF_A_REVIEW))
        apart = (sentences_of(r) if random.random() < _SINGLE_SENTENCES else [r] for r in runs)
        return [each for own in apart for each in own]

    texts = {
        name: [each for review in own for each in cut(review)] for name, own in reviews.items()
    }
    return [each.text for each in held.without(_mixed(texts, _WEIGHTS, random))]


def terms(
    reviews: Mapping[str, list[str]], held: EvaluatedTexts, count: int, random: Random
) -> list[Document]:
    """Sentences with the words that labelled sets mostly have as aspects, be they judged or not."""
    texts = {
        name: [
            each
            for review in random.sample(own, min(len(own), 8000))
            for each in sentences_of(review)
        ]
        for name, own in reviews.items()
    }
    laptops = _mixed(
        {"": [d.text for d in documents(["memd_laptop", "acos_laptop"], "train")]}, {}, random
    )
    sentences = held.without(laptops + _mixed(texts, _TERM_WEIGHTS, random)[: 3 * count])
    known = held.without(documents(["restaurant", "laptop", "mams"], "train"))
    marked = documents_of(mark_terms([Example(d.text) for d in sentences], examples_of(known)))
    return marked[:count]


def _mixed(
    texts: Mapping[str, Sequence[str]], weights: Mapping[str, float], random: Random
) -> list[Document]:
    placed = []
    for name, own in texts.items():
        shuffled, weight = random.sample(own, len(own)), weights.get(name, _USUAL_WEIGHT)
        drawn = accumulate(len(each.split()) / weight for each in shuffled)
        placed += zip(drawn, shuffled, strict=True)
    different = {words_key(text): text for _, text in sorted(placed)}
    return [Document(text) for text in different.values()]
