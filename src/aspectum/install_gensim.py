"""`python -m aspectum.install_gensim` builds gensim, which doc2vec and word2vec need.

Version 4.4.0 has no wheel for Python 3.14, and the C files in its source no longer compile.
Without them its own build makes them anew, but for one whose Cython file is missing: that of edit
distances, which is left out. This needs a C++ compiler.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from aspectum.errors import AspectumError

_VERSION = "4.4.0"
_LINES_LEFT_OUT = {"setup.py": "fastss", "gensim/similarities/__init__.py": ".levenshtein"}


def require_gensim(purpose: str) -> None:
    if not find_spec("gensim"):
        raise AspectumError(f"{purpose} needs gensim. Run: python -m aspectum.install_gensim")


def _pip(command: str, *arguments: object) -> None:
    line = [sys.executable, "-m", "pip", command, "--quiet", *map(str, arguments)]
    if code := subprocess.call(line):
        sys.exit(code)


def main() -> None:
    for flags in ("CFLAGS", "CXXFLAGS"):  # without debugging symbols it builds twice as fast
        os.environ.setdefault(flags, "-O2 -g0 -DNDEBUG -fwrapv -w")
    with tempfile.TemporaryDirectory() as folder:
        _pip("download", "--no-deps", "--no-binary=gensim", "-d", folder, f"gensim=={_VERSION}")
        source = Path(folder, f"gensim-{_VERSION}")
        shutil.unpack_archive(f"{source}.tar.gz", folder, filter="data")
        for stale in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            stale.unlink()
        for name, word in _LINES_LEFT_OUT.items():
            lines = (source / name).read_text("utf-8").splitlines(keepends=True)
            (source / name).write_text("".join(e for e in lines if word not in e), "utf-8")
        _pip("install", "--no-deps", source)


if __name__ == "__main__":
    main()
