"""Label names: which spellings mean the same label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize

from aspectum.data.ratings import Scale, find_scale, parse_rating
from aspectum.errors import AspectumError

POLARITIES = ("negative", "neutral", "positive")
SIGNED_POLARITIES = {"-1": "negative", "0": "neutral", "1": "positive"}
STARS = ("1", "2", "3", "4", "5")
CONFLICT = "conflict"

_SLIPS = 0.1  # of the ratings
_SHORT_NAMES = {"neg": "negative", "neu": "neutral", "pos": "positive"}


def label_key(label: str) -> str:
    """The same for `Positive`, `POS` and `positive`, and for `1`, `+1` and `1.0`."""
    key = " ".join(normalize("NFKC", label).replace("−", "-").casefold().split())
    key = key.removesuffix(".") or key
    try:
        number = float(key.replace(",", "."))
    except ValueError:
        return _SHORT_NAMES.get(key, key)
    return str(int(number)) if number.is_integer() else key


def name_labels(
    counts: Counter[str], renamed: Mapping[str, str], known: Sequence[str] = ()
) -> dict[str, str]:
    """Give each spelling counted in a file its label, preferring the names in `known`."""
    renames = {label_key(old): new for old, new in renamed.items()}
    written = {spelling: renames.get(label_key(spelling), spelling) for spelling in counts}
    keys = {spelling: label_key(name) for spelling, name in written.items()}

    names = {label_key(label): label for label in (*POLARITIES, CONFLICT, *known)}
    # Without a -1, the 0 could as well mean negative, so the numbers stay names of their own.
    signed = "-1" in keys.values() and set(keys.values()) <= {*SIGNED_POLARITIES, *names}
    if signed:
        names = SIGNED_POLARITIES | names
    for spelling, _ in counts.most_common():
        key = keys[spelling]
        names.setdefault(key, key if key.lstrip("-").isdigit() else written[spelling].strip())
    return {spelling: names[key] for spelling, key in keys.items()}


def training_scale(cells: Sequence[str], stated: tuple[float, float] | None) -> Scale:
    """From 1 to 5, unless more of the ratings than slips would explain are on another scale."""
    if stated:
        return Scale(*stated)
    ratings = Counter(filter(None, map(parse_rating, cells)))
    stars, found = Scale(1, 5), find_scale(ratings.items())
    beyond = sum(count for rating, count in ratings.items() if not stars.holds(rating))
    return found if found and beyond > max(1, _SLIPS * ratings.total()) else stars


@lru_cache(maxsize=1024)
def rating_label(cell: str, scheme: str, scale: Scale) -> str | None:
    """A rating's label. In the binary scheme, the middle of the scale has none."""
    rating = parse_rating(cell)
    if not (rating and scale.holds(rating) and rating.value >= scale.low):
        raise ValueError(
            f"the rating {cell[:40]!r} is not from {scale}. If the scale is another, say so: "
            "'data.rating_scale=[1,10]', or --rating-scale 1 10"
        )
    stars = scale.stars(rating)
    if scheme == "stars":
        return str(int(stars + 0.5))
    return "negative" if stars < 2.5 else "positive" if stars > 3.5 else None


def label_values(labels: Sequence[str]) -> list[float] | None:
    """Stars as their numbers, and polarities from 0 to 1. None if the labels have no order."""
    if {*labels} <= {*POLARITIES}:
        return [POLARITIES.index(label) / 2 for label in labels]
    if all(label.isdecimal() for label in labels):
        return [float(label) for label in labels]
    return None


def ordered_values(labels: Sequence[str]) -> list[float]:
    if (values := label_values(labels)) is None:
        raise AspectumError(
            f"The model's labels ({', '.join(labels)}) have no order. "
            f"It needs stars, or some of {', '.join(POLARITIES)}."
        )
    return values
