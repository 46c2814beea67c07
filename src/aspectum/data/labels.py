"""Label names: which spellings mean the same label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize

from aspectum.data.ratings import parse_rating
from aspectum.errors import AspectumError

POLARITIES = ("negative", "neutral", "positive")
SIGNED_POLARITIES = {"-1": "negative", "0": "neutral", "1": "positive"}
STARS = ("1", "2", "3", "4", "5")
CONFLICT = "conflict"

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


@lru_cache(maxsize=1024)
def rating_label(rating: str, scheme: str) -> str | None:
    """A star rating's label, `None` for three stars in the binary scheme."""
    read = parse_rating(rating)
    stars = f"{read.value:g}" if read and read.top in (None, 5) else ""
    if stars not in STARS:
        raise ValueError(f"the rating {rating[:40]!r} is not a whole number from 1 to 5")
    if scheme == "stars":
        return stars
    return None if stars == "3" else "negative" if stars < "3" else "positive"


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
