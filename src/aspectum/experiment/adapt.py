"""Going on from a saved extractor with few texts, all of which it is to learn from."""

from collections.abc import Callable
from dataclasses import replace

from aspectum.data.extra import without_texts_of
from aspectum.evaluation.harness import Evaluation
from aspectum.evaluation.metrics import Scores
from aspectum.experiment.inputs import JobInputs
from aspectum.models.base import Model
from aspectum.records import Document
from aspectum.tasks.finding import Finding
from aspectum.training.options import FitLog, FitOptions

_FOLDS = 4


def adapt(
    inputs: JobInputs, options: Callable[[str], FitOptions]
) -> tuple[Model, FitLog, Evaluation, list[Scores]]:
    """The model and its log, and then the cross-validated scores: pooled, and of each fold.

    Without a dev set nothing is chosen. The last epoch counts, and the threshold stays.
    """
    run, task, documents = inputs.job.run, inputs.task, inputs.data.documents["train"]
    assert isinstance(task, Finding)
    extra = without_texts_of(documents, inputs.data.extra)  # a fold is evaluated on too

    def fitted(name: str, own: list[Document]) -> Model:
        model, unchosen = inputs.new_model(), {"limit_val_batches": 0, **run.trainer}
        how = replace(options(name), extra=extra, refit_of=inputs.start, trainer=unchosen)
        model.fit(own, own[:1], how)
        return model

    with inputs.timed("cross_validation"):
        pooled, folds = task.out_of_fold(
            lambda fold, own: fitted(f"fold{fold}", own),
            documents,
            run.folds or _FOLDS,
            run.data.split_seed,
        )
    with inputs.timed("fit"):
        model = fitted("main", documents)
    return model, model.log, pooled, folds
