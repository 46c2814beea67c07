"""Lightning, imported without transformers.

Its dependency torchmetrics imports transformers wherever that is installed, for one text metric.
That takes over a second, so meanwhile the import gets a stand-in which waits for its first use.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Deferred:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # as type annotations ask for
            raise AttributeError(attribute)
        return getattr(getattr(import_module("transformers"), self._name), attribute)


_stand_in = ModuleType("transformers")
vars(_stand_in).update({name: _Deferred(name) for name in ("AutoModel", "AutoTokenizer")})
sys.modules.setdefault("transformers", _stand_in)
try:
    import pytorch_lightning as pl
    from pytorch_lightning.plugins.environments import LightningEnvironment
finally:
    if sys.modules["transformers"] is _stand_in:
        del sys.modules["transformers"]

__all__ = ["LightningEnvironment", "pl"]
