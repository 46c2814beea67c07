"""`extractor` and the general model, beside one pass of roberta-base in torch."""

import argparse
import statistics
import timeit
from pathlib import Path

from measure import aspectum, show

from aspectum import load
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.networks.settings import EncoderSettings

BASELINE_SENTENCES, BASELINE_BATCH = 256, 32


def extractors(options: argparse.Namespace) -> None:
    cost = aspectum("train", "experiment=triplets", options.override, "checkpoint=model")
    show("train experiment=triplets", f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB")
    rates("model")


def general(options: argparse.Namespace) -> None:
    Path("few.txt").write_text("No smell at all, but the lid leaks.\n" * 10)
    for arguments in (("predict", "general", "--text=It leaks"), ("analyze", "few.txt", "-oout")):
        seconds = statistics.median(aspectum(*arguments).seconds for _ in range(5))
        show(f"aspectum {arguments[0]}, to the first answer", f"{seconds:.2f} s")
    rates("general")


def rates(folder: str) -> None:
    for name in ("restaurant", "mams"):
        data = load_dataset(DataSettings(name=name))
        texts = list(dict.fromkeys(each.text for each in data.train + data.dev + data.test))
        theirs = encoder_rate(texts[:: len(texts) // BASELINE_SENTENCES])
        show(f"roberta-base, one pass over {name}", f"{theirs:.1f} sentences/s")
        seconds = []
        for _ in range(3):  # each time with a model that has met none of the words
            (model := load(folder)).extract(texts[:1])
            seconds.append(timeit.timeit(lambda m=model, t=texts: m.extract(t), number=1))
        rate = len(texts) / sorted(seconds)[1]
        show(f"{folder}, {len(texts):,} sentences", f"{rate:,.0f} sentences/s", rate / theirs)


def encoder_rate(texts: list[str]) -> float:
    """In batches of like length, which is the best case for it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, texts = EncoderSettings().encoder, sorted(texts, key=len)
    tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def read(some: list[str]) -> None:
        for start in range(0, len(some), BASELINE_BATCH):
            batch = some[start : start + BASELINE_BATCH]
            encoder(**tokenizer(batch, padding=True, return_tensors="pt"))

    read(texts[:BASELINE_BATCH])
    return len(texts) / timeit.timeit(lambda: read(texts), number=1)
