"""Makes the general model: a teacher, its labels for raw reviews, and the student of both.

Run it again after an interruption. A finished step is skipped, and a training resumes.
"""

import argparse
import pickle
import subprocess
import sys
from functools import cached_property
from itertools import chain
from pathlib import Path
from random import Random

import corpus
import packing
import student
import unlabelled
from joblib import Parallel, delayed

from aspectum.data.extra import EvaluatedTexts
from aspectum.data.named import PUBLISHED
from aspectum.errors import AspectumError, describe
from aspectum.files import data_folder
from aspectum.records import Document
from aspectum.vectors.cache import VectorSource, open_vectors

SHARD_PASSAGES, TERM_SENTENCES, WRITTEN = 10_000, 24_000, 24_000
_OTHER_SETS = ("semeval", "mams", "aste", "memd", "oats")
_TEACHER = """model=extractor_encoder epochs=1 batch_size=10 model.frozen_layers=3
model.encoder_rate=6e-5 model.extra_ratio=1.6"""
_STUDENT = """model=extractor model.layers=2 model.narrowed=96 model.respell=true
model.tune_embeddings=true model.tuned_words=8000 model.extra_spans=false epochs=6 batch_size=64
model.learning_rate=0.004 model.anneal=true model.averaging=0 model.weight_decay=0.05
model.dropout=0.1 model.word_dropout=0.03 model.state_dropout=0.05 model.pair_dropout=0.05
+trainer.gradient_clip_val=5"""


class Recipe:
    def __init__(self, options: argparse.Namespace, data: Path) -> None:
        self.options, self.data, self.work = options, data, options.folder

    @cached_property
    def held(self) -> EvaluatedTexts:
        return corpus.held_out(self.data)

    @cached_property
    def reviews(self) -> dict[str, list[str]]:
        return unlabelled.reviews_by_source(self.data / "reviews", self.held)

    def file(self, name: str) -> Path:
        return self.work / f"{name}.parquet"

    def labelled(self) -> None:
        if self.file("test").exists():
            return
        for name, own in corpus.labelled_sets(self.held, Random(0)).items():
            corpus.write(self.file(name), own)
        for split, step in (("dev", 4), ("test", 16)):
            own = corpus.documents(corpus.OTHER_DOMAINS, split)
            corpus.write(self.file(f"{split}_small"), own[::step])  # an encoder is slow
            corpus.write(self.file(split), own)

    def teacher(self) -> None:
        import teaching  # loads torch

        encoder = self.work / "roberta-base"
        teaching.write_encoder(encoder)
        more = f"model.encoder={encoder}", f"trainer.precision={self.options.precision}"
        self._train("teacher", "dmaste", "_small", _OTHER_SETS, *_TEACHER.split(), *more)

    def questions(self) -> None:
        if self.file("terms").exists():
            return
        texts = unlabelled.passages(self.reviews, self.held, Random(0))
        for shard, start in enumerate(range(0, len(texts), SHARD_PASSAGES)):
            own = texts[start : start + SHARD_PASSAGES]
            corpus.write(self.file(f"passages{shard:03}"), [*map(Document, own)])
        corpus.write(
            self.file("asked_dev"), [Document(d.text) for d in corpus.read(self.file("dev"))]
        )
        terms = unlabelled.terms(self.reviews, self.held, TERM_SENTENCES, Random(0))
        corpus.write(self.file("terms"), terms)

    def answers(self) -> None:
        import teaching  # loads torch

        teacher, bfloat16 = self.work / "teacher", self.options.precision == "bf16-mixed"
        asked = self.file("terms"), self.file("asked_dev"), *self._shards()
        waiting = [path for path in asked if not _answers(path).exists()]
        Parallel(n_jobs=-1, batch_size=1, verbose=11)(
            delayed(teaching.answer)(teacher, path, _answers(path), bfloat16) for path in waiting
        )

    def vectors(self) -> None:
        if not (self.work / "vectors").exists():
            source = VectorSource("glove.840B.300d", self.options.vectors)
            texts = chain.from_iterable(self.reviews.values())
            student.write_small_vectors(open_vectors(source), texts, self.work / "vectors")

    def lessons(self) -> None:
        if self.file("taught").exists():
            return
        random, dev = Random(0), corpus.read(self.file("dev"))
        bars = student.best_bars(dev, _read_answers(self.file("asked_dev")))
        taught = [
            student.lesson(text, found, *bars)
            for path in self._shards()
            for text, found in zip(corpus.texts(path), _read_answers(path), strict=True)
        ]
        own = corpus.read(self.file("dmaste")) + corpus.written_lessons(
            WRITTEN, taught, self.held, random
        )
        short = [each for each in taught if len(each.text) < 120][:8000]
        short += corpus.written_lessons(WRITTEN // 4, taught, self.held, random)
        named = student.words_of_opinions(short, random)
        judged = _read_answers(self.file("terms"))
        corpus.write(self.file("named"), [student.careless(d, random) for d in (*judged, *named)])
        corpus.write(self.file("taught"), [student.careless(d, random) for d in own + taught])

    def student(self) -> None:
        vectors, extra = f"vectors.path={self.work / 'vectors'}", ("named", "semeval", "mams")
        self._train("student", "taught", "", extra, *_STUDENT.split(), vectors, "trainer.devices=2")

    def pack(self) -> None:
        names = [
            name for name, files in PUBLISHED.items() if "train" in files and name != "twitter"
        ]
        labelled = self.held.without(corpus.documents(names, "train"))
        asked = [text for path in self._shards() for text in corpus.texts(path)]
        train = [*(each.text for each in labelled), *asked, *corpus.texts(self.file("terms"))]
        packing.pack(self.work / "student", train, corpus.read(self.file("dev")))

    def graph(self) -> None:
        packing.pack_graph()

    def _shards(self) -> list[Path]:
        return sorted(self.work.glob("passages*.parquet"))[: self.options.shards]

    def _train(self, name: str, train: str, size: str, extra: tuple[str, ...], *more: str) -> None:
        if (self.work / name / "model.json").exists():
            return
        splits = {"train": train, "dev": f"dev{size}", "test": f"test{size}"}
        data = [f"data.{split}={self.file(own)}" for split, own in splits.items()]
        data.append(f"data.extra=[{','.join(str(self.file(each)) for each in extra)}]")
        folders = [f"checkpoint={self.work / name}", f"run_dir={self.work / name}-run"]
        _run("train", "task=triplets", "data=files", *data, *more, *folders, "plots=false")


STEPS = ["labelled", "teacher", "questions", "answers", "vectors", "lessons", "student", "pack"]


def _answers(questions: Path) -> Path:
    return questions.with_suffix(".answers")


def _read_answers(questions: Path) -> list:
    return pickle.loads(_answers(questions).read_bytes())


def _run(*arguments: object) -> None:
    if code := subprocess.call([sys.executable, "-m", "aspectum", *map(str, arguments)]):
        sys.exit(code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*STEPS, "graph"], default=STEPS)
    parser.add_argument("--folder", type=Path, default=Path("outputs/general"), help="to work in")
    parser.add_argument("--vectors", help="a GloVe file; else glove.840B.300d is downloaded")
    parser.add_argument("--shards", type=int, default=7, help=f"of {SHARD_PASSAGES} passages")
    parser.add_argument("--precision", choices=["bf16-mixed", "32-true"], default="32-true")
    options, data = parser.parse_args(), data_folder() or Path()
    if options.only != ["graph"] and not any(data.glob("reviews/*.txt.xz")):
        sys.exit("Error: ASPECTUM_DATA must name a folder with reviews/*.txt.xz, a review a line.")
    recipe = Recipe(options, data)
    try:
        for step in options.only:
            print(f"== {step}", flush=True)
            getattr(recipe, step)()
    except (AspectumError, OSError) as error:
        sys.exit(f"Error: {describe(error)}")


if __name__ == "__main__":
    main()
