"""Any network that judges a given aspect, behind the model contract."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from aspectum.arrays import softmax
from aspectum.data.augment import Sentence, sentences_of
from aspectum.errors import AspectumError
from aspectum.models import store
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation
from aspectum.models.results import Prediction
from aspectum.models.text_network import TextNetwork
from aspectum.networks.batch import Batch, scoring_rows
from aspectum.networks.passages import AspectPassages, Tokens, different_texts
from aspectum.networks.settings import EncoderSettings
from aspectum.records import Example, examples_of
from aspectum.tasks.polarity import AspectInputs, TrainingAspects
from aspectum.training.distillation import mark_terms, soft_labelled, variants
from aspectum.training.inputs import Objective
from aspectum.training.options import FitLog, FitOptions

CHUNK = 16_384  # examples tokenised at a time


class NeuralClassifier(Model):
    tasks: ClassVar[tuple[str, ...]] = ("polarity",)
    learns_on = True
    head: str | None = None  # in place of its kind's
    _network: TextNetwork | None = None

    @classmethod
    def uses_vectors(cls, settings: Any, *, aspects: bool) -> bool:
        return not isinstance(settings, EncoderSettings)

    @property
    def network(self) -> TextNetwork:
        if self._network is None:
            self._network = TextNetwork(self.head or self.kind.head, self.settings, self.vectors)
        return self._network

    @property
    def networks(self) -> list[TextNetwork]:
        return [self.network]

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        own, others = self._sentences(train), self._sentences(examples_of(options.extra))
        if self.settings.teacher:
            others += self._taught(own, train, options)
        vocabulary = self.network.vocabulary
        vocabulary.extend([each.text for each in own + others])
        inputs = TrainingAspects(vocabulary, own, others, self.labels, self.settings)
        held = AspectInputs(vocabulary, self._sentences(dev), inputs.by_aspect)
        objective = Objective(smoothing=getattr(self.settings, "label_smoothing", 0))
        return self.network.fit(inputs, held, objective, len(self.labels), options)

    def _sentences(self, examples: Sequence[Example]) -> list[Sentence]:
        return sentences_of(examples, np.eye(len(self.labels))[self.targets(examples)])

    def _taught(
        self, own: list[Sentence], train: Sequence[Example], options: FitOptions
    ) -> list[Sentence]:
        folders = store.teacher_folders(self.settings.teacher)
        for folder in folders:
            manifest = store.read_manifest(folder)
            if [*manifest.label_counts] != self.labels or manifest.task in ("review", "categories"):
                raise AspectumError(
                    f"The teacher {folder} must judge aspects, as {', '.join(self.labels)}."
                )
            self.seen |= store.read_seen(folder)

        def teacher(examples: Sequence[Example]) -> np.ndarray:
            models = (store.load_model(each, options.device) for each in folders)
            return np.mean([each.predict_proba(examples) for each in models], axis=0)

        unlabelled = [
            Example(text, spans)
            for text, opinions, *_ in options.unlabelled
            for spans in [each.aspect for each in opinions] or [()]
        ]
        asked = (
            variants(own, self.labels, self.settings.taught_variants),
            mark_terms(unlabelled, train),
        )
        name = "+".join(map(store.model_digest, folders))
        return [sentence for each in asked for sentence in soft_labelled(each, name, teacher)]

    def _batches(
        self, examples: Sequence[Example], tokenise: Callable[[list[str]], Tokens]
    ) -> Iterator[tuple[tuple[int, np.ndarray, AspectPassages], Batch]]:
        """Each with its chunk's first example, its examples' places in that, and their passages."""
        tokens, limit = self.network.batch_tokens, self.network.vocabulary.limit
        # Aspects of one passage cost little more than one, unless each is read anew.
        room = tokens * (1 if self.settings.backbone == "pair_encoder" else 4)
        for start in range(0, len(examples), CHUNK):
            texts, numbers = different_texts(chunk := examples[start : start + CHUNK])
            passages = AspectPassages(tokenise(texts), numbers, chunk, limit)
            for rows in scoring_rows(passages.lengths, tokens):
                size = max(room // max(passages.lengths[rows[0]], 1), 1)
                for some, batch in passages.batches(rows, size):
                    yield (start, some, passages), batch

    def _logits(self, outputs: Any) -> np.ndarray:
        return outputs

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        logits = np.empty((len(examples), len(self.labels)))
        batches = self._batches(examples, self.network.tokenise)
        for (start, some, _), outputs in self.network.run(batches):
            logits[start + some] = self._logits(outputs)
        return softmax(logits)

    @property
    def has_attention(self) -> bool:
        return self.network.has_attention

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        if not self.has_attention:
            return super().explain_examples(examples)
        explained = {}
        for (start, some, passages), batch in self._batches(
            examples, self.network.vocabulary.tokenise
        ):
            outputs, attention = self.network.trace(batch)  # (hops, B, T)
            probabilities = self.calibrated(softmax(self._logits(outputs))).tolist()
            rows = zip((start + some).tolist(), passages.offsets(some), strict=True)
            for index, (row, spans) in enumerate(rows):
                others = np.flatnonzero(batch.offset[index, : len(spans)])
                shares = attention[:, index, others] + 1e-30  # of what the aspect's words leave
                explained[row] = Explanation(
                    examples[row].text,
                    Prediction.of(examples[row], self.labels, probabilities[index]),
                    [spans[each] for each in others],
                    shares / shares.sum(axis=1, keepdims=True),
                )
        return [explained[row] for row in range(len(examples))]

    def encode(self, text: str, aspect: str) -> tuple[Batch, list[str]]:
        return self._encoded(self.examples(text, aspect)[0])

    def _encoded(self, example: Example) -> tuple[Batch, list[str]]:
        from aspectum.networks.network import tensors

        text, examples = example.text, [example]
        (_, some, passages), batch = next(self._batches(examples, self.network.vocabulary.tokenise))
        words = [text[start:end] for start, end in passages.offsets(some)[0]]
        return tensors(batch, self.network.device), words

    def save_state(self, folder: Path) -> None:
        self.network.save(folder)

    def load_state(self, folder: Path) -> None:
        self.network.load(folder, len(self.labels))
