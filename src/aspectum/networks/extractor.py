"""All of a text's opinions in one pass, by scoring spans and then pairs of them.

The likeliest spans become candidates for the aspect and for the opinion, as in Span-ASTE (Xu, Chia
and Bing 2021), and one more candidate stands for an implicit one. Each aspect reads the text by
hops of attention. Each pair then gets a polarity or none, and a category.

Shapes: S passages, T tokens, L tokens in the longest span, K candidates, B given aspects,
d features.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.candidates import CONVENTIONS, IMPLICIT, UNUSED, candidate_count
from aspectum.networks.network import dropout, token_mask
from aspectum.networks.settings import ExtractorEncoderSettings, ExtractorSettings
from aspectum.networks.tagger import SpanScorer

_REACH = 16  # tokens further apart share one position


class Outputs(NamedTuple):
    """A span is numbered L * its first token + its length - 1. Roles: 0 aspect, 1 opinion."""

    spans: Tensor  # (S, 2, T, 1 + L) logits of the length of a span that starts at each token
    candidates: Tensor  # (S, 2, K) spans; the first is IMPLICIT
    likelihood: Tensor  # (S, 2, K) each one's log-probability
    links: Tensor  # (S, K, K, 1 + labels) logits; 0 is no opinion
    categories: Tensor  # (S, K, K, categories) logits
    polarities: Tensor  # (S, K, labels) logits of each aspect alone
    given: Tensor  # (B, labels) the same for the batch's own aspects


class SpanVectors(nn.Module):
    """From a span's first, last and mean state, and its length."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.explicit, self.implicit = (
            nn.Linear(3 * width + 1, features),
            nn.Linear(width, features),
        )

    def forward(self, states: Tensor, offset: Tensor) -> Tensor:
        """(N, Q, d), from states (N, T, width) and each token's offset from each span (N, Q, T)."""
        inside = (offset == 0).to(states.dtype)
        edged = functional.pad(inside, (1, 1))
        parts = [inside * (1 - edged[..., :-2]), inside * (1 - edged[..., 2:]), inside]
        sizes = [part.sum(2, keepdim=True) for part in parts]
        means = [(part / size) @ states for part, size in zip(parts, sizes, strict=True)]
        return self.explicit(torch.cat([*means, (sizes[2] / sizes[0]).log()], 2))


class Hops(nn.Module):
    """Each query adds what it reads. Where it looks depends on the words and on their places."""

    def __init__(self, features: int, hops: int) -> None:
        super().__init__()
        self.hops, self.scale, self.softmax = hops, features**-0.5, MaskedSoftmax()
        self.ask, self.update = nn.Linear(features, features), nn.Linear(features, features)
        self.positions = nn.Linear(features, 2 * _REACH + 1)
        self.positions.weight.data.zero_()
        self.positions.bias.data = -torch.arange(-_REACH, _REACH + 1).abs() / 8

    def forward(self, query: Tensor, memory: Tensor, offset: Tensor, mask: Tensor) -> Tensor:
        place = offset.clamp(-_REACH, _REACH) + _REACH  # (N, Q, T)
        for _ in range(self.hops):
            scores = (self.ask(query) * self.scale) @ memory.transpose(1, 2)  # (N, Q, T)
            weights = self.softmax(scores + self.positions(query).gather(2, place), mask[:, None])
            query = query + self.update(weights @ memory).tanh()  # (N, Q, d)
        return query


class Extractor(nn.Module):
    threshold: Tensor  # the confidence from which an opinion counts; chosen on dev

    def __init__(
        self,
        width: int,
        classes: tuple[int, int],
        settings: ExtractorSettings | ExtractorEncoderSettings,
    ) -> None:
        super().__init__()
        (labels, categories), d, self.settings = classes, settings.features, settings
        self.conventions = nn.Embedding(CONVENTIONS, width, padding_idx=0)
        self.spans = nn.ModuleList(
            SpanScorer(width, settings.longest_span, d // 2 + 16) for _ in range(2)
        )
        self.aspects, self.opinions = SpanVectors(width, d), SpanVectors(width, d)
        self.memory, self.hops = nn.Linear(width, d), Hops(d, settings.hops)
        self.barriers, self.product = nn.Linear(width, d), nn.Linear(d, d)
        self.gaps = nn.Embedding(2 * _REACH + 2, d)  # the first is for an implicit part
        self.link, self.polarity = nn.Linear(d, 1 + labels), nn.Linear(d, labels)
        self.category = nn.Linear(d, max(categories, 1))
        self.conventions.weight.data.zero_()
        self.gaps.weight.data *= 0.1
        self.register_buffer("threshold", torch.tensor([0.3]))

    def forward(self, states: Tensor, batch: Batch) -> Outputs:
        # A set's convention says what it marks, not how an aspect is judged.
        style = self.conventions(batch.convention)[:, None] if self.training else 0
        marking = states + style if self.training else states
        spans = torch.stack([scorer(marking, batch) for scorer in self.spans], 1)
        chosen, likelihood, usable = self._candidates(spans, batch)  # (S, 2, K - 1)
        first = chosen // self.settings.longest_span
        last = first + chosen - first * self.settings.longest_span
        steps, mask = torch.arange(states.shape[1], device=states.device), token_mask(batch)
        offset = steps - torch.minimum(torch.maximum(steps, first[..., None]), last[..., None])

        memory = self.memory(states)  # (S, T, d)
        whole = torch.where(mask[..., None], states, -1e4).amax(1, keepdim=True)  # (S, 1, width)
        aspects = self.hops(self.aspects(states, offset[:, 0]), memory, offset[:, 0], mask)
        aspects = torch.cat([self.aspects.implicit(whole), aspects], 1)  # (S, K, d)
        opinions = torch.cat(
            [self.opinions.implicit(whole + style), self.opinions(marking, offset[:, 1])], 1
        )
        pairs = self._pairs(aspects, opinions, states, first, last)  # (S, K, K, d)

        own = batch.offset[:, None]  # (B, 1, T)
        given = self.aspects(states[batch.passage], own)
        given = self.hops(given, memory[batch.passage], own, mask[batch.passage])[:, 0]  # (B, d)
        return Outputs(
            spans,
            functional.pad(torch.where(usable, chosen, UNUSED), (1, 0), value=IMPLICIT),
            functional.pad(torch.where(usable, likelihood, -1e4), (1, 0)),
            self.link(pairs),
            self.category(pairs),
            self.polarity(aspects.tanh()),
            self.polarity(given.tanh()),
        )

    def _candidates(self, spans: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The likeliest spans, their log-probabilities, and whether each is to be used."""
        scores = spans.detach().log_softmax(3)[..., 1:].flatten(2)  # (S, 2, T L)
        ranks = scores
        if self.training:
            ranks = scores.index_put(tuple(batch.true_spans.T), scores.new_ones(()))
        chosen = ranks.topk(candidate_count(spans.shape[2])).indices
        likelihood = scores.gather(2, chosen)
        # A passage's own length decides how many count, so that its batch changes nothing.
        places = torch.arange(chosen.shape[2], device=chosen.device)
        usable = (places < candidate_count(batch.lengths)[:, None, None]) & (likelihood > -1e3)
        return chosen * usable, likelihood, usable

    def _pairs(
        self, aspects: Tensor, opinions: Tensor, states: Tensor, first: Tensor, last: Tensor
    ) -> Tensor:
        ahead = (first[:, 1, None] - last[:, 0, :, None]).clamp(0, _REACH)  # (S, K - 1, K - 1)
        behind = (first[:, 0, :, None] - last[:, 1, None]).clamp(0, _REACH)
        gaps = self.gaps(functional.pad(ahead - behind + _REACH + 1, (1, 0, 1, 0)))
        # As in memnet_plus, words such as "but" raise barriers, which add up between two spans.
        steps = torch.arange(states.shape[1], device=states.device)
        passed = (steps <= first[..., None]).to(states.dtype) @ self.barriers(states).relu()[
            :, None
        ]
        between = (passed[:, 0, :, None] - passed[:, 1, None]).abs().tanh()  # (S, K - 1, K - 1, d)
        a, o = aspects[:, :, None], opinions[:, None]
        pairs = self.product(a.tanh() * o.tanh()) + a + o + gaps
        pairs = (pairs - functional.pad(between, (0, 0, 1, 0, 1, 0))).relu()
        if self.training:
            pairs = dropout(pairs, self.settings.pair_dropout, len(pairs), 1, 1, pairs.shape[3])
        return pairs
