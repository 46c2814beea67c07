"""Every network's settings, with their defaults. Checking them needs no torch.

The class that a model's settings extend chooses its backbone.
"""

from typing import Annotated, ClassVar, Literal

import msgspec

from aspectum.limits import MAX_EMBEDDING_DIM, MAX_HOPS
from aspectum.settings import Count, Natural, NonNegative, Positive, Rate, Settings
from aspectum.text.parsing import ParserName
from aspectum.text.tokens import Tokenizer

Backbone = Literal["vectors", "lstm", "forward_lstm", "encoder", "pair_encoder"]
HopCount = Annotated[int, msgspec.Meta(ge=1, le=MAX_HOPS)]
Width = Annotated[int, msgspec.Meta(ge=1, le=MAX_EMBEDDING_DIM)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Augmentation(Settings, frozen=True):
    """The share of each epoch's sentences that is changed in each way."""

    join: Share = 0  # with clauses of other sentences
    swap: Share = 0  # another term takes an aspect's place
    reverse: Share = 0  # a plain opinion is turned round


class TrainingSettings(Settings, frozen=True):
    unused: ClassVar[tuple[str, ...]] = ()  # inherited settings that this model would ignore

    epochs: Count = 30
    batch_size: Count = 32
    patience: Count | None = 5  # epochs without a better dev score; None never stops early
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: Positive = 0.003
    anneal: bool = False  # the rate warms up, and then slows to a stop
    weight_decay: NonNegative = 0.1
    averaging: NonNegative = 1.0  # the weights kept are a running mean over about this many epochs
    consistency: NonNegative = 0  # the weight of agreement between two passes; 0 makes one pass


class NetworkSettings(TrainingSettings, frozen=True):
    backbone: ClassVar[Backbone]

    augment: Augmentation = Augmentation()
    teacher: str | None = None  # a saved model's folder, or a folder of several to average
    taught_variants: Natural = 1  # of each training sentence, for the teacher to label
    extra_ratio: Positive | None = None  # other rows in an epoch for each own one; None for all


class WordSettings(NetworkSettings, frozen=True):
    """A token's state is its word vector. A batch counts aspects."""

    backbone: ClassVar[Backbone] = "vectors"

    text: Tokenizer = Tokenizer()
    embedding_dim: Width | None = None  # the vectors' own size, or 64 if they are learned
    tune_embeddings: bool = False  # vectors learned from scratch are always tuned
    tuned_words: Count | None = None  # only this many are, the commonest
    respell: bool = False  # a word without a vector takes that of one a slip away
    dropout: Rate = 0.4  # of the numbers in the word vectors


class RecurrentSettings(WordSettings, frozen=True):
    """An LSTM reads the word vectors in both directions. A batch counts sentences."""

    backbone: ClassVar[Backbone] = "lstm"

    epochs: Count = 16
    patience: Count | None = 3
    learning_rate: Positive = 0.002
    averaging: NonNegative = 2.0
    hidden: Width = 96  # of each direction
    layers: Annotated[int, msgspec.Meta(ge=1, le=8)] = 1  # each further one adds to the states
    narrowed: Width | None = None  # the size of a word as the LSTM reads it; else 2 * hidden
    residual: bool = False  # a token's state includes its own word
    word_dropout: Rate = 0.1  # of whole words
    state_dropout: Rate = 0.3  # of the numbers in the states

    def __post_init__(self) -> None:
        if self.residual and self.narrowed not in (None, 2 * self.hidden):
            raise ValueError("residual adds a word to its state, so narrowed must be 2 * hidden")


class EncoderSettings(NetworkSettings, frozen=True):
    """A pretrained encoder is fine-tuned. A batch counts sentences."""

    backbone: ClassVar[Backbone] = "encoder"

    epochs: Count = 5
    batch_size: Count = 12
    patience: Count | None = None
    learning_rate: Positive = 0.0002  # for what sits on the encoder
    anneal: bool = True
    weight_decay: NonNegative = 0.01
    averaging: NonNegative = 0
    encoder: str = "FacebookAI/roberta-base"  # a Hugging Face name, or a folder
    encoder_rate: Positive = 2e-5  # the encoder's learning rate
    frozen_layers: Natural = 2  # the lowest stay as they are, as the embeddings always do
    max_tokens: Annotated[int, msgspec.Meta(ge=32)] = 256  # read at a time, if the encoder can


class MemNetSettings(WordSettings, frozen=True):
    hops: HopCount = 7
    location: Literal["none", 1, 2, 3, 4] = 2  # the paper's location model
    score: str = "paper"  # of attention: or bilinear, additive, dot, or a registered one
    aspect_dropout: Rate = 0.3  # the share of training examples whose query starts from zero
    carry_rate: Positive = 0.1  # the learning rate of the hops' linear layer, as a share


class AttentionSettings(Settings, frozen=True):
    positions: bool = True  # the hops know each word's side of the aspect, and its distance
    barriers: bool = True  # they learn which words, such as "but", cut a clause off


class MemNetPlusSettings(RecurrentSettings, frozen=True):
    epochs: Count = 20
    batch_size: Count = 16
    patience: Count | None = None
    consistency: NonNegative = 0.5
    augment: Augmentation = Augmentation(join=0.35, swap=0.1, reverse=0.2)
    extra_ratio: Positive | None = 1.5
    hops: HopCount = 3
    attention: AttentionSettings = AttentionSettings()


class MemNetEncoderSettings(EncoderSettings, frozen=True):
    augment: Augmentation = Augmentation(join=0.2, reverse=0.1)
    hops: HopCount = 3
    hidden: Width = 256  # of a memory
    attention: AttentionSettings = AttentionSettings()


class LstmSettings(RecurrentSettings, frozen=True):
    backbone: ClassVar[Backbone] = "forward_lstm"
    unused = ("residual",)


class RamSettings(RecurrentSettings, frozen=True):
    hops: HopCount = 3


class ReaderSettings(WordSettings, frozen=True):
    """The head has recurrent layers of its own, which read the word vectors."""

    epochs: Count = 16
    patience: Count | None = 3
    learning_rate: Positive = 0.002
    hidden: Width = 96  # of each direction
    state_dropout: Rate = 0.3  # of the numbers in the states


class TNetSettings(ReaderSettings, frozen=True):
    hidden: Width = 50
    hops: HopCount = 2  # layers of transformation, which share their weights
    filters: Width = 50
    reach: Count = 40  # words from the aspect at which a word's weight is 0


class AsgcnSettings(ReaderSettings, frozen=True):
    hops: HopCount = 2  # layers of graph convolution
    parser: ParserName = "en_core_web_sm"  # with this setting, any head gets `batch.parents`


class MultiHeadSettings(EncoderSettings, frozen=True):
    hidden: Width = 256  # of all heads together
    heads: Count = 8

    def __post_init__(self) -> None:
        if self.hidden % self.heads:
            raise ValueError("hidden must be a multiple of heads")


class AenSettings(MultiHeadSettings, frozen=True):
    label_smoothing: Rate = 0.2  # the share of a target that is spread over all labels


class LcfSettings(MultiHeadSettings, frozen=True):
    focus: Literal["weight", "mask"] = "weight"  # the paper's CDW and CDM
    radius: Natural = 3  # tokens on each side of the aspect that are its local context


class EncoderPairSettings(EncoderSettings, frozen=True):
    backbone: ClassVar[Backbone] = "pair_encoder"


SpanLength = Annotated[int, msgspec.Meta(ge=6, le=64)]
_FOR_GIVEN_ASPECTS = ("augment", "taught_variants", "consistency")


class ExtractorSettings(RecurrentSettings, frozen=True):
    unused = _FOR_GIVEN_ASPECTS

    epochs: Count = 36
    batch_size: Count = 16
    patience: Count | None = None
    averaging: NonNegative = 3.0
    word_dropout: Rate = 0.05
    hops: Annotated[int, msgspec.Meta(ge=0, le=MAX_HOPS)] = 2  # by which an aspect reads its text
    features: Width = 96  # of a span, and of a pair of spans
    pair_dropout: Rate = 0.3
    longest_span: SpanLength = 12  # tokens
    extra_spans: bool = True  # a set with another convention teaches spans, and not only polarity


class ExtractorEncoderSettings(EncoderSettings, frozen=True):
    unused = _FOR_GIVEN_ASPECTS

    epochs: Count = 8
    batch_size: Count = 8
    learning_rate: Positive = 0.001
    encoder_rate: Positive = 5e-5
    hops: Annotated[int, msgspec.Meta(ge=0, le=MAX_HOPS)] = 2
    features: Width = 256
    pair_dropout: Rate = 0.1
    longest_span: SpanLength = 16
    extra_spans: bool = True


_FOR_POLARITY = ("augment", "teacher", "taught_variants", "extra_ratio")


class WordTaggerSettings(RecurrentSettings, frozen=True, tag_field="kind", tag="words"):
    unused = _FOR_POLARITY

    epochs: Count = 20
    batch_size: Count = 16
    patience: Count | None = None
    learning_rate: Positive = 0.004
    averaging: NonNegative = 3.0
    dropout: Rate = 0.3
    hidden: Width = 64
    residual: bool = True
    word_dropout: Rate = 0.05


class EncoderTaggerSettings(EncoderSettings, frozen=True, tag_field="kind", tag="encoder"):
    unused = _FOR_POLARITY

    epochs: Count = 2
    batch_size: Count = 16
    learning_rate: Positive = 0.001
    encoder_rate: Positive = 6e-5
    frozen_layers: Natural = 4


TaggerSettings = WordTaggerSettings | EncoderTaggerSettings
