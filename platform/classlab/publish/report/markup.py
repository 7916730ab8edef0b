"""Tables as LaTeX (booktabs) and Markdown. The best is bold, and those tied with it are marked."""

import re
from collections.abc import Sequence
from pathlib import Path

from classlab.publish.tables import Cell, Table
from classlab.publish.text import file_stems, printable

_ROWS_A_PAGE = 40
_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        # After the `\\` that ends a row, these would be read as its options.
        **{special: f"{{{special}}}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "–": "--",
    }
)
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")


def save_all(tables: Sequence[Table], folder: Path) -> None:
    """Write each table in both forms."""
    folder.mkdir(exist_ok=True)
    for table, stem in zip(tables, file_stems(table.name for table in tables), strict=True):
        (folder / f"{stem}.tex").write_text(latex(table, stem), encoding="utf-8")
        (folder / f"{stem}.md").write_text(markdown(table), encoding="utf-8")


def _caption(table: Table, tied: str) -> str:
    key = f" Bold: the best. {tied}: not significantly worse than the best."
    return f"{table.caption}." + key * (len(table.rows) > 1 and "best" in table.marks)


def _latex_text(text: str) -> str:
    return printable(text).replace("--", "-\0-").replace("--", "-\0-").translate(_LATEX).replace("\0", "{}")


def _latex_cell(cell: Cell) -> str:
    text = _latex_text(cell.text)
    if cell.order is not None:
        text = re.sub(r"(?<!\S)-(?=\d)", "$-$", text)
    command = {"best": "textbf", "tied": "underline"}.get(cell.mark)
    return f"\\{command}{{{text}}}" if command else text


def latex(table: Table, stem: str) -> str:
    """A float, or a `longtable` where one page would not hold it."""
    columns = "l" * table.n_words + "r" * (len(table.header) - table.n_words)
    caption = f"\\caption{{{_latex_text(_caption(table, 'Underlined'))}}}\\label{{tab:{stem}}}"
    head = [r"\toprule", " & ".join(map(_latex_text, table.header)) + r" \\", r"\midrule"]
    body = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows] + [r"\bottomrule"]
    if len(table.rows) > _ROWS_A_PAGE:
        start = [r"% \usepackage{booktabs,longtable}", r"{\small", f"\\begin{{longtable}}{{{columns}}}"]
        lines = [
            *start,
            caption + r" \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            r"\end{longtable}}",
        ]
    else:
        start = [r"% \usepackage{booktabs}", r"\begin{table}", r"\centering\small", caption]
        lines = [*start, f"\\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).replace("&", "&amp;").replace("<", "&lt;")


def _markdown_row(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |"


def markdown(table: Table) -> str:
    """A pipe table, and its caption."""
    stars = {"best": "**", "tied": "*"}
    lines = [
        _markdown_row([_markdown_text(title) for title in table.header]),
        _markdown_row(["---" if place < table.n_words else "--:" for place in range(len(table.header))]),
        *(
            _markdown_row([_markdown_text(cell.text).join([stars.get(cell.mark, "")] * 2) for cell in row])
            for row in table.rows
        ),
    ]
    return "\n".join([*lines, "", f"Table: {_markdown_text(_caption(table, 'Italic'))}", ""])
