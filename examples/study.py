"""A study in Python: a data frame, a Lightning callback and a schedule."""

from importlib.resources import files

import polars as pl
from pytorch_lightning import Callback
from torch.optim.lr_scheduler import ExponentialLR

import aspectum


class DevLoss(Callback):
    def on_validation_end(self, trainer, module):
        self.latest = float(trainer.callback_metrics["dev_loss"])


frame = pl.read_csv(files("aspectum") / "data/sample/aspects.csv")
rows = []
for hops in (1, 3):
    for seed in (0, 1):
        run = aspectum.train(
            *("model=memnet", f"hops={hops}", f"seed={seed}", "epochs=4", "monitor=macro_f1"),
            *("vectors=learned", "plots=false"),
            train=frame,
            callbacks=[watch := DevLoss()],
            scheduler=lambda optimizer: ExponentialLR(optimizer, 0.9),
        )
        rows.append({"hops": hops, "f1": run.metrics["dev"]["macro_f1"], "loss": watch.latest})

print(pl.DataFrame(rows).group_by("hops").agg(pl.mean("f1", "loss"), spread=pl.std("f1")))
