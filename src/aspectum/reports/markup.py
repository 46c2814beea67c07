"""A table's Markdown and LaTeX forms."""

import re

from aspectum.errors import printable

Rows = list[list[str]]  # the header first

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"†": r"$^\dagger$"}
    | {"[": "{[}", "*": "{*}"}  # after a row's \\ they would be read as its option
)


class Bold(str):
    """A cell that stands out."""

    is_bold = True  # for templates


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def markdown(rows: Rows) -> str:
    lines = [
        [f"**{markdown_text(c)}**" if isinstance(c, Bold) else markdown_text(c) for c in row]
        for row in rows
    ]
    lines.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex_text(text: str) -> str:
    escaped = printable(text).translate(_LATEX)
    return rf"\textbf{{{escaped}}}" if isinstance(text, Bold) else escaped


def latex(
    rows: Rows, caption: str, label: str, columns: str, spans: dict[str, int] | None = None
) -> str:
    """`columns` is as `tabular` takes it. `spans` are headings over the columns after the first."""
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in rows)
    above, rules, last = "", "", 1
    for name, width in (spans or {}).items():
        above += rf" & \multicolumn{{{width}}}{{c}}{{{latex_text(name)}}}"
        rules += rf"\cmidrule(lr){{{last + 1}-{(last := last + width)}}}"
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{latex_text(caption)}}}",
            rf"\label{{tab:{label}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            *([rf"{above} \\", rules] if spans else []),
            *(head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )
