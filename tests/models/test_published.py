"""Each published model's defining step, on values that can be worked out on paper."""

from math import e, log, tanh

import numpy as np
import pytest
import torch
from torch import nn

from aspectum.models.registry import KINDS, resolved
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_tokens
from aspectum.networks.reader import backwards
from aspectum.networks.settings import AsgcnSettings
from aspectum.networks.tc_lstm import connected
from aspectum.networks.vocabulary import Words


def head(name, width, **settings):
    """With every weight 0, and with the features in place of the logits."""
    kind = KINDS[name]
    module = resolved(kind.head)(width, 3, kind.settings_type(**settings)).eval()
    module.classify = nn.Identity()
    for weight in module.requires_grad_(False).parameters():
        weight.zero_()
    return module


def batch(*offset, length=None):
    words = torch.zeros(1, len(offset), dtype=int)
    lengths = torch.tensor([length or len(offset)])
    return Batch(words, lengths, None, None, torch.tensor([0]), torch.tensor([offset]))


def states(*rows):
    return torch.tensor(rows, dtype=torch.float32).reshape(1, len(rows), -1)


def mask(*kept):
    return torch.tensor([kept], dtype=bool)


def same(found, expected):
    assert found.flatten().tolist() == pytest.approx(np.ravel(expected).tolist(), abs=1e-5)


def test_an_aspects_tokens_move_to_the_front():
    two = batch(0, 0, 0)._replace(
        passage=torch.tensor([0, 0]), offset=torch.tensor([[-1, 0, 0], [0, 1, 2]])
    )
    own, inside = aspect_tokens(states(5, 6, 7), two)
    assert inside.tolist() == [[True, True], [True, False]]
    same(own[inside], [6, 7, 5])


def test_reading_backwards_starts_at_the_rows_own_end():
    summed = backwards(lambda rows: [rows.cumsum(1)], states(1, 2, 4, 99), torch.tensor([3]))
    same(summed[:, :3], [7, 6, 4])


def test_td_lstm_joins_the_states_that_have_read_the_aspect():
    read = states([1, 10], [2, 20], [3, 30], [4, 40])
    same(head("td_lstm", 2, hidden=1)(read, batch(-1, 0, 0, 1)), [3, 20])


def test_ram_reads_memories_weighted_by_nearness():
    ram = head("ram", 1, hops=2)
    ram.update.forward = lambda read, episode: read + episode
    # Memories are (1 - |offset| / 4) * state, and offset / 4. Each hop reads their mean.
    same(ram(states(4, 8, 4, 8), batch(-1, 0, 1, 2)), [2 * (3 + 8 + 3 + 4) / 4, 2 * 0.5 / 4])


def test_tc_lstm_reads_each_word_with_the_aspects_mean():
    same(connected(states(1, 2, 4), batch(-1, 0, 0)), [[1, 3], [2, 3], [4, 3]])


def test_atae_lstm_joins_what_it_attends_to_with_its_last_state():
    atae = head("atae_lstm", 1, hidden=1)
    atae.score[0].weight[:], atae.score[2].weight[:] = 100, log(3)  # tanh gives 0 and 1
    atae.combine.weight[:] = torch.tensor([1, 0.5])
    same(atae.summary(states(0, 1, 9), mask(1, 1, 0)), [tanh(3 / 4 + 0.5)])


def test_ian_searches_each_side_with_the_others_mean():
    ian = head("ian", 1, hidden=1)
    ian.score_text.query.weight[:] = ian.score_aspect.query.weight[:] = 100  # tanh gives the sign
    found = ian.interact(states(0, -2, 9), mask(1, 1, 0), states(0, 4), mask(1, 1))
    same(found, [4 / (1 + e), -2 / (1 + e)])


def test_aoa_weighs_the_attentions_of_the_aspects_words():
    # Down the columns α is (1/4, 3/4) and (1/2, 1/2). The rows' mean β is (5/8, 3/8).
    found = head("aoa", 1).attend(states([1, 1], [3, 1], [9, 9]).log(), mask(1, 1, 0), mask(1, 1))
    same(found, [11 / 32, 21 / 32, 0])


def test_cabasc_weighs_a_word_from_its_own_side():
    cabasc = head("cabasc", 1, hidden=1)
    cabasc.left.weight[:] = cabasc.right.weight[:] = log(3)  # the sigmoid gives 3/4, and 1/4 for -1
    same(cabasc.context_weights(states(*[[1, -1]] * 3), batch(-1, 0, 1)), [1.25, 1, 0.75])


def test_tnet_tailors_the_aspect_to_each_word():
    tnet = head("tnet", 1, hidden=1)
    tnet.join.weight[:, 2:] = torch.eye(2)
    found = tnet.transform(states([0, 0], [log(3), 0]), states([1, 0], [0, 1]), mask(1, 1))
    same(found, [[tanh(0.5), tanh(0.5)], [log(3) + tanh(0.75), tanh(0.25)]])


def test_mgan_aligns_word_by_word():
    mgan = head("mgan", 1, hidden=1)
    mgan.align[2] = log(3)  # U is log 3 for the first words of both, and otherwise 0
    found = mgan.fine(states([1, 0], [0, 0]), mask(1, 1), states([1, 0], [0, 1]), mask(1, 1))
    same(torch.cat(found), [[3 / 4, 0], [5 / 8, 3 / 8]])


def test_asgcn_gathers_near_words_along_the_parse():
    asgcn = head("asgcn", 1, hidden=1, hops=1)
    asgcn.layers[0].weight[:] = torch.eye(2)
    # The third word is the head of all. Nearness is 0 for the aspect, then 3/4, 1/2 and 1/4.
    parsed = batch(0, 1, 2, 3)._replace(parents=torch.tensor([[2, 1, 0, -1]]))
    found = asgcn.convolve(states([9, 0], [4, 0], [6, 0], [16, 0]), parsed)
    same(found[..., 0], [3 / 3, (3 + 3) / 3, (3 + 3 + 4) / 5, (3 + 4) / 3])


def test_parses_are_of_our_tokens_and_are_cached(parser, monkeypatch):
    words, texts = Words(AsgcnSettings(), None), ["The soup was cold.", " ", "Service wasn't bad"]
    found = words.tokenise(texts).parents.tolist()
    assert found[:5] == [1, 1, 0, -1, -2]
    monkeypatch.delattr("aspectum.text.parsing._parse")
    assert words.tokenise(texts[::-1]).parents.tolist() == found[5:] + found[:5]


def test_aen_lets_the_aspect_attend_to_the_sentence():
    aen = head("aen", 1, hidden=1, heads=1)
    for name, weight in aen.named_parameters():
        weight[:] = name.endswith("weight") and "query" not in name
    aen.across.query.weight[:] = log(3)
    # The sentence reads itself evenly. The aspect gives its own word three times the weight.
    same(aen(states(0, 1), batch(-1, 0)), [0.5, 0.75, 0.5])


@pytest.mark.parametrize(
    ("focus", "weights"), [("mask", [0, 1, 1, 1, 0, 0]), ("weight", [5 / 6, 1, 1, 1, 5 / 6, 4 / 6])]
)
def test_lcf_focuses_on_the_local_context(focus, weights):
    same(head("lcf", 1, focus=focus, radius=1).focus(batch(-2, -1, 0, 1, 2, 3)), weights)
