"""Each hop's attention in a terminal."""

from aspectum.errors import printable
from aspectum.models.explanation import Explanation, Piece, hop_pieces

_STRONGEST = 4  # words named for each hop where there is no colour
_BACKGROUNDS = (230, 229, 222, 215, 208)  # of the 256 terminal colours, pale to orange


def explanation_text(explanation: Explanation, *, colour: bool) -> str:
    prediction = explanation.prediction
    lines = [printable(f"{prediction.aspect}: {prediction.label} ({prediction.confidence:.0%})")]
    if not colour:
        lines.append(f"  {printable(explanation.text)}")
    for hop, pieces in enumerate(hop_pieces(explanation), 1):
        if colour:
            shown = "".join(map(_coloured, pieces))
        else:
            strongest = sorted(pieces, key=lambda piece: -piece.weight)[:_STRONGEST]
            shown = "  ".join(f"{printable(p.text)} {p.weight:.0%}" for p in strongest if p.weight)
        lines.append(f"  hop {hop}  {shown}")
    return "\n".join(lines)


def _coloured(piece: Piece) -> str:
    text, level = printable(piece.text), round(piece.shade * len(_BACKGROUNDS))
    if piece.is_aspect:
        return f"\x1b[1;4m{text}\x1b[0m"
    return f"\x1b[30;48;5;{_BACKGROUNDS[level - 1]}m{text}\x1b[0m" if level else text
