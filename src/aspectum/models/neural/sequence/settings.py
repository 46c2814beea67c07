"""Settings of the networks that read a text in order. Checking them needs no torch."""

from typing import Annotated

import msgspec

from aspectum.limits import MAX_EMBEDDING_DIM, MAX_HOPS
from aspectum.models.neural.base import WordSettings
from aspectum.models.neural.inputs import TrainingSettings
from aspectum.settings import Natural, NonNegative, Positive, Rate, Settings

Hops = Annotated[int, msgspec.Meta(ge=1, le=MAX_HOPS)]
Width = Annotated[int, msgspec.Meta(ge=1, le=MAX_EMBEDDING_DIM)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class RecurrentSettings(WordSettings, frozen=True):
    hidden: Width  # of each direction of the LSTM
    residual: bool  # a token's state includes its own word
    word_dropout: Rate  # of whole words
    state_dropout: Rate
    consistency: NonNegative  # the weight of agreement between two passes; 0 makes one pass


class EncoderSettings(TrainingSettings, frozen=True):
    encoder: str  # a Hugging Face name, or a folder
    encoder_rate: Positive  # the encoder's learning rate; `learning_rate` is for what sits on it
    frozen_layers: Natural  # the lowest layers that stay as they are, as the embeddings always do
    max_tokens: Annotated[int, msgspec.Meta(ge=32)]  # read at a time, if the encoder can


class Attention(Settings, frozen=True):
    positions: bool  # the hops know each word's side of the aspect, and its distance
    barriers: bool  # they learn which words, such as "but", cut a clause off


class Augmentation(Settings, frozen=True):
    """The share of each epoch's sentences that is changed in each way."""

    join: Share = 0
    swap: Share = 0
    reverse: Share = 0


class WordTagger(RecurrentSettings, frozen=True, tag_field="kind", tag="words"):
    pass


class EncoderTagger(EncoderSettings, frozen=True, tag_field="kind", tag="encoder"):
    pass


TaggerSettings = WordTagger | EncoderTagger
