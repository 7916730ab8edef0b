"""Tables as LaTeX (booktabs) and Markdown. The best is bold, and those tied with it are marked."""

import re
from collections.abc import Sequence
from pathlib import Path

from classlab.publish.latex import escaped
from classlab.publish.tables import ROWS_A_PAGE, Cell, Table
from classlab.publish.text import file_stems, printable

_CHARACTERS_A_LINE = 60
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")


def save_all(tables: Sequence[Table], folder: Path) -> None:
    """Write each table in both forms."""
    folder.mkdir(exist_ok=True)
    for table, stem in zip(tables, file_stems(table.name for table in tables), strict=True):
        (folder / f"{stem}.tex").write_text(latex(table, stem), encoding="utf-8")
        (folder / f"{stem}.md").write_text(markdown(table), encoding="utf-8")


def _caption(table: Table, tied: str) -> str:
    key = " Bold: the best." + f" {tied}: not significantly worse than the best." * ("tied" in table.marks)
    return f"{table.caption}." + key * (len(table.rows) > 1 and "best" in table.marks)


def _latex_cell(cell: Cell) -> str:
    text = escaped(cell.text)
    if cell.order is not None:
        text = re.sub(r"(?<!\S)-(?=\d)", "$-$", text)
    command = {"best": "textbf", "tied": "underline"}.get(cell.mark)
    return f"\\{command}{{{text}}}" if command else text


def latex(table: Table, stem: str) -> str:
    """A float, shrunk to the line if it is wide; or a `longtable` where one page would not hold it."""
    columns = "l" * table.n_words + "r" * (len(table.header) - table.n_words)
    caption = f"\\caption{{{escaped(_caption(table, 'Underlined'))}}}\\label{{tab:{stem}}}"
    head = [r"\toprule", " & ".join(map(escaped, table.header)) + r" \\", r"\midrule"]
    body = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows] + [r"\bottomrule"]
    if table.n_totals:
        body.insert(-1 - table.n_totals, r"\midrule")
    is_wide = sum(table.widths) > _CHARACTERS_A_LINE
    size = r"\scriptsize\setlength{\tabcolsep}{3pt}" if is_wide else r"\small"
    if len(table.rows) > ROWS_A_PAGE:
        start = [r"% \usepackage{booktabs,longtable}", "{" + size, f"\\begin{{longtable}}{{{columns}}}"]
        heads = [caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
        return "\n".join([*start, *heads, *body, r"\end{longtable}}", ""])
    lines = [f"\\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}"]
    if is_wide:
        shrunk = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        # A paper that loads only booktabs still compiles.
        lines = [r"\providecommand{\resizebox}[3]{#3}", shrunk, *lines[:-1], lines[-1] + "}"]
    start = [r"% \usepackage{booktabs" + ",graphicx" * is_wide + "}", r"\begin{table}", r"\centering" + size]
    return "\n".join([*start, caption + r"\smallskip", *lines, r"\end{table}", ""])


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
