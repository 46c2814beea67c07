"""LemmInflect, imported without spaCy, which it would load for a hook, and torch with it."""

import sys
from importlib.abc import MetaPathFinder


class _WithoutSpacy(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "spacy":
            raise ImportError(name)


sys.meta_path.insert(0, _finder := _WithoutSpacy())
try:
    from lemminflect import getAllInflections, getAllLemmas
finally:
    sys.meta_path.remove(_finder)

__all__ = ["getAllInflections", "getAllLemmas"]
