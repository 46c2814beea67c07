"""The pictures of `aspectum communities`."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import MaxNLocator

from aspectum.reports.figures import figure
from aspectum.social.spectral import Spectrum

_DRAWN_NODES = 20_000


def draw_network(folder: Path, spectrum: Spectrum, communities: np.ndarray) -> None:
    values, cut = spectrum.eigenvalues, spectrum.cut
    with figure(folder / "spectrum.png", size=(6, 4)) as (axes,):
        ranks = np.arange(1, len(values) + 1)
        axes.plot(ranks[:cut], values[:cut], "o", label="used")
        axes.plot(ranks[cut:], values[cut:], "o", color="grey", label="not used")
        axes.set(title=f"The Laplacian's spectrum, {spectrum.method}", xlabel="rank")
        axes.set_ylabel("eigenvalue")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="lower right")

    nodes, places = spectrum.layout()
    drawn = np.random.default_rng(0).permutation(len(nodes))[:_DRAWN_NODES]
    shown = communities[nodes[drawn]]
    colours = colormaps["tab10" if shown.max() <= 10 else "tab20"]
    with figure(folder / "layout.png", 2, (5, 4.5)) as both:
        for other, axes in enumerate(both, 1):
            size = np.clip(4000 / len(drawn), 2, 30)
            x, y = places[drawn][:, [0, other]].T
            axes.scatter(x, y, size, colours((shown - 1) % colours.N))
            axes.set(xlabel="eigenvector 2", ylabel=f"eigenvector {other + 2}")
        both[0].figure.suptitle("The largest component, coloured by community")
