"""The settings of every part. Kept apart from the parts, so that checking them imports nothing."""

import math
from itertools import product
from typing import Annotated, Any, Literal

import msgspec

from aspectum.data.dataset import Share
from aspectum.limits import MAX_EMBEDDING_DIM, MAX_GRID_POINTS
from aspectum.settings import Count, NonNegative, Positive, Rate, Settings, flatten, parse_settings
from aspectum.text.normaliser import NormaliserSettings

Fraction = Annotated[float, msgspec.Meta(gt=0, le=1)]
Length = Annotated[int, msgspec.Meta(ge=1, le=3)]


class Ngrams(Settings, frozen=True):
    longest: Length
    weighting: Literal["counts", "binary", "tfidf", "log_tfidf"]
    min_df: Count | Fraction  # texts, or a share of them
    keep: Count | Fraction | None  # the best by chi-squared: a number, or a share
    windows: list[Count]  # for aspects: further sets of n-grams, within this many words


class Nearby(Settings, frozen=True):
    """Words, and pretrained vectors if there are any, by nearness. Whole reviews have none."""

    reach: Positive  # a word's weight is exp(-distance / reach)
    lexicon: bool


class MeanVectors(Settings, frozen=True):
    """Word vectors averaged with TF-IDF weights."""

    source: Literal["pretrained", "cbow", "skipgram"]
    epochs: Count | None = None
    context: Count = 10
    min_count: Count = 2
    sample: NonNegative = 1e-3


class Doc2Vec(Settings, frozen=True):
    mode: Literal["dbow", "dm", "both"]
    learning_rate: Fraction
    epochs: Count | None  # these three follow the amount of text if they are None
    min_count: Count | None
    sample: NonNegative | None
    bigrams: bool  # DBOW also predicts pairs of neighbouring words
    window: Count  # for aspects: the words this near get a vector of their own


class Index(Settings, frozen=True):
    length: Annotated[int, msgspec.Meta(ge=1, le=1000)]


class FeatureSettings(Settings, frozen=True):
    """The blocks that are set are joined side by side."""

    name: str  # of the YAML file that these started from, for reports
    ngrams: Ngrams | None = None
    nearby: Nearby | None = None
    mean_vectors: MeanVectors | None = None
    doc2vec: Doc2Vec | None = None
    index: Index | None = None
    scale: Literal["none", "standard", "range"] = "none"  # of the blocks that are not n-grams


class _Classifier(Settings, frozen=True, tag_field="kind"):
    pass


class NaiveBayes(_Classifier, frozen=True, tag="naive_bayes"):
    alpha: Positive


class LogisticRegression(_Classifier, frozen=True, tag="logreg"):
    C: Positive | None


class Svm(_Classifier, frozen=True, tag="svm"):
    kernel: Literal["linear", "rbf", "poly"]
    C: Positive | None
    degree: Annotated[int, msgspec.Meta(ge=2, le=10)] = 3


class NbSvm(_Classifier, frozen=True, tag="nbsvm"):
    C: Positive
    alpha: Positive
    beta: Fraction  # 1 is the SVM alone; lower moves it towards naive Bayes


class DecisionTree(_Classifier, frozen=True, tag="decision_tree"):
    min_samples_split: Annotated[int, msgspec.Meta(ge=2)]
    max_depth: Count | None


class RandomForest(_Classifier, frozen=True, tag="random_forest"):
    trees: Annotated[int, msgspec.Meta(ge=1, le=10_000)]


class AdaBoost(_Classifier, frozen=True, tag="adaboost"):
    trees: Annotated[int, msgspec.Meta(ge=1, le=10_000)]
    feature_share: Fraction  # that each stump chooses from


class Neighbours(_Classifier, frozen=True, tag="knn"):
    k: Count
    power: Annotated[
        float, msgspec.Meta(ge=0, le=20)
    ]  # a neighbour's weight is 1 / distance**power


class Mlp(_Classifier, frozen=True, tag="mlp"):
    hidden: list[Annotated[int, msgspec.Meta(ge=1, le=4096)]]
    dropout: Rate
    learning_rate: Positive
    weight_decay: NonNegative


Member = (
    NaiveBayes
    | LogisticRegression
    | Svm
    | NbSvm
    | DecisionTree
    | RandomForest
    | AdaBoost
    | Neighbours
)


class Voting(_Classifier, frozen=True, tag="voting"):
    members: dict[str, Member]
    weights: dict[str, Positive]

    def __post_init__(self) -> None:
        if not self.members or self.members.keys() != self.weights.keys():
            raise ValueError("the members and the weights must have the same names")


ClassifierSettings = Member | Mlp | Voting


class Search(Settings, frozen=True):
    grid: dict[str, Any]  # shaped like the settings, with a list of values for each that varies
    folds: Annotated[int, msgspec.Meta(ge=2, le=100)] | None
    share: Share | None  # one validation split, in place of folds

    def __post_init__(self) -> None:
        if (self.folds is None) == (self.share is None):
            raise ValueError("give one of search.folds and search.share, and make the other null")


class PipelineSettings(Settings, frozen=True):
    normaliser: NormaliserSettings
    features: FeatureSettings
    classifier: ClassifierSettings
    balance: Literal["none", "weights", "oversample", "undersample"]
    search: Search | None = None
    embedding_dim: Annotated[int, msgspec.Meta(ge=1, le=MAX_EMBEDDING_DIM)] | None = None
    epochs: Count | None = None
    batch_size: Count | None = None
    patience: Count | None = None

    def __post_init__(self) -> None:
        features, classifier = self.features, self.classifier
        vectors = features.nearby or features.mean_vectors or features.doc2vec
        if not (vectors or features.ngrams or features.index):
            raise ValueError("it has no features")
        if self.embedding_dim and not vectors:
            raise ValueError("these features have no vectors, so there is no embedding_dim")
        if not isinstance(classifier, Mlp) and (self.epochs or self.batch_size or self.patience):
            raise ValueError("only the MLP classifier has epochs, batch_size and patience")
        members = classifier.members.values() if isinstance(classifier, Voting) else [classifier]
        counting = any(isinstance(each, NaiveBayes | NbSvm) for each in members)
        scalable = vectors or (features.index and features.scale == "standard")
        if counting and (features.nearby or (scalable and features.scale != "range")):
            raise ValueError(
                "naive Bayes counts its features, and these can be negative. Use features=counts, "
                "or bring word2vec and doc2vec between 0 and 1 with features.scale=range"
            )
        if not (self.epochs and self.batch_size) and isinstance(classifier, Mlp):
            raise ValueError("the MLP needs epochs and batch_size")
        if self.search:
            self.candidates()  # so that a mistake in the grid is found before any training

    def candidates(self) -> list[tuple[dict[str, Any], PipelineSettings]]:
        """Each point of the search's grid: its values, and the settings with those."""
        grid = flatten(self.search.grid) if self.search else {}
        for key, values in grid.items():
            if not key.startswith(("features.", "classifier.", "balance")):
                raise ValueError(f"a search varies the features, classifier or balance, not {key}")
            if not isinstance(values, list) or not values:
                raise ValueError(f"search.grid.{key} must be a list of values")
        if not grid or math.prod(map(len, grid.values())) > MAX_GRID_POINTS:
            raise ValueError(f"search.grid must have from 1 to {MAX_GRID_POINTS:,} points")
        found = []
        for point in product(*grid.values()):
            changed = msgspec.to_builtins(self) | {"search": None}
            for key, value in zip(grid, point, strict=True):
                *path, name = key.split(".")
                group = changed
                for part in path:
                    group = group.get(part) if isinstance(group, dict) else None
                if not isinstance(group, dict):
                    raise ValueError(f"search.grid has {key}, which this model lacks")
                group[name] = value
            values = dict(zip(grid, point, strict=True))
            found.append((values, parse_settings(changed, PipelineSettings, "search.grid")))
        return found
