"""The data sets that go by a name."""

from pathlib import Path

from aspectum.data.readers.folders import corpus_splits
from aspectum.download import RemoteFile, fetch
from aspectum.errors import AspectumError
from aspectum.files import data_folder

GITHUB = "https://raw.githubusercontent.com"

SAMPLES = {"sample": "aspects.csv", "sample_reviews": "reviews.csv"}

_SEMEVAL = (
    "howardhsu/ABSA_preprocessing/2e62b4664e8c8dfa67191906cdf83642b6009c84/dataset/SemEval/14"
)
_TWITTER = (
    "songyouwei/ABSA-PyTorch/9a7c6c1c993ad772d5f439d32af4899b6698ea67/datasets/acl-14-short-data"
)
_MAMS = "siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ATSA/raw"
_ARTS = "zhijing-jin/ARTS_TestSet/bb725433ec49a89cfed221e8b0b72a6a1053282a/data/arts_testset"


def _on_github(folder: str, path: str, sha256: str, megabytes: float) -> RemoteFile:
    return RemoteFile(f"{folder}/{path.rpartition('/')[2]}", f"{GITHUB}/{path}", sha256, megabytes)


PUBLISHED: dict[str, dict[str, RemoteFile]] = {
    "restaurant": {
        "train": _on_github(
            "semeval14",
            f"{_SEMEVAL}/rest/Restaurants_Train_v2.xml",
            "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5",
            1.2,
        ),
        "test": _on_github(
            "semeval14",
            f"{_SEMEVAL}/rest/Restaurants_Test_Gold.xml",
            "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb",
            0.4,
        ),
    },
    "laptop": {
        "train": _on_github(
            "semeval14",
            f"{_SEMEVAL}/laptop/Laptop_Train_v2.xml",
            "efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c",
            0.7,
        ),
        "test": _on_github(
            "semeval14",
            f"{_SEMEVAL}/laptop/Laptops_Test_Gold.xml",
            "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b",
            0.2,
        ),
    },
    "twitter": {
        "train": _on_github(
            "twitter",
            f"{_TWITTER}/train.raw",
            "d33db1cf553ec0b65c4b503e736f10cb1a810d451ae466f5244724a61c935a8e",
            0.7,
        ),
        "test": _on_github(
            "twitter",
            f"{_TWITTER}/test.raw",
            "bd93efaf67adc9c06c1f220a4f1e1a1122b5716573e9d62088cab64b1aa465b5",
            0.1,
        ),
    },
    "mams": {
        "train": _on_github(
            "mams",
            f"{_MAMS}/train.xml",
            "26ba39142b28169ebc80408294f4e27493bd1e127c6aa2e85ab4bc750bf8017a",
            1.6,
        ),
        "dev": _on_github(
            "mams",
            f"{_MAMS}/val.xml",
            "5b7d225e2f9482a3814f15aed04ff8323105171a47d22d9899d871c4e0ba86ca",
            0.2,
        ),
        "test": _on_github(
            "mams",
            f"{_MAMS}/test.xml",
            "f1a5f53b785335e9c57a1f82b1415026f821040b9e9662a2e467d47a54f20aa9",
            0.2,
        ),
    },
    "arts_restaurant": {
        "test": _on_github(
            "arts",
            f"{_ARTS}/rest_test_enriched.json",
            "c949b3b712fef3f1b746c77554f8ca4b086fe83b0b4a7d84313d191a3e9790f1",
            1.1,
        ),
    },
    "arts_laptop": {
        "test": _on_github(
            "arts",
            f"{_ARTS}/laptop_test_enriched.json",
            "678c27d8f59dc5fb1c764da7691f0c965e64273642227b4e4882e27ff003b047",
            0.5,
        ),
    },
}


def _opinion_sets() -> dict[str, dict[str, RemoteFile]]:
    sets: dict[str, dict[str, RemoteFile]] = {}
    for line in Path(__file__).with_name("opinion_sets.tsv").read_text("utf-8").splitlines()[1:]:
        name, split, place, address, sha256, size = line.split("\t")
        sets.setdefault(name, {})[split] = RemoteFile(
            place, f"{GITHUB}/{address}", sha256, float(size)
        )
    return sets


OPINION_SETS = _opinion_sets()  # triplets and quads; a name is its maker's, and then the domain
PUBLISHED |= OPINION_SETS
IMDB = RemoteFile(
    "imdb/aclImdb_v1.tar.gz",
    "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
    "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
    84,
)
NAMES = [*SAMPLES, *PUBLISHED, "imdb"]


def named_files(name: str, splits: tuple[str, ...] = ("train", "dev", "test")) -> dict[str, Path]:
    """The set's file for each of these splits that it has. A sample is one training file."""
    if name in SAMPLES:
        return {"train": Path(__file__).with_name("sample") / SAMPLES[name]}
    other = "To train on other files, use data=files data.train=FILE."
    if name == "imdb":
        folder = data_folder()
        copies = (
            sorted(folder.glob("imdb/aclImdb")) + sorted(folder.glob("imdb/aclImdb.tar*"))
            if folder
            else []
        )
        return corpus_splits(copies[0] if copies else fetch(IMDB, other), "utf-8")
    if name not in PUBLISHED:
        raise AspectumError(f"There is no data set named '{name}'. Choose from {', '.join(NAMES)}.")
    files = PUBLISHED[name]
    if "train" in splits and "train" not in files:
        raise AspectumError(f"{name} is only for testing: aspectum evaluate MODEL {name}")
    return {split: fetch(files[split], other) for split in splits if split in files}


def is_published(name: str) -> bool:
    return name in NAMES and name not in SAMPLES


def convention_of(source: str) -> str:
    """The sets of one maker are annotated alike."""
    return source.partition("_")[0] if source in OPINION_SETS else source
