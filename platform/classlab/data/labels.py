"""Which column holds the labels, and whether they are classes."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from classlab.contract import Note
from classlab.contract.reader import LIMITS, MISSING, check_size
from classlab.data.amounts import amounts, meaning
from classlab.data.categorical import Categorical
from classlab.data.phrases import counted, listed, nearly_equal, quoted
from classlab.data.sheet import Sheet
from classlab.errors import UserError

_USUAL_NAMES = ("class", "label", "labels", "target", "y")
_FEW_CLASSES, _LONGEST_LABEL, _MOST_EXAMINED = 20, 200, 60


def guess_target(sheet: Sheet, taken: Collection[str | None], notes: list[Note]) -> str:
    """A column with a usual name; else the last of text, the only one of text, the last, or the first."""
    usual = (name for name in map(sheet.match, _USUAL_NAMES) if name and name not in taken)
    target = next((name for name in usual if _fault(sheet.text(name), name) is None), None)
    target = target or _likeliest(sheet, [name for name in sheet.columns if name not in taken])
    notes.append(Note(f"The labels are taken from the column {target!r}. --target names another."))
    return target


def _likeliest(sheet: Sheet, free: list[str]) -> str:
    examined = free if len(free) <= _MOST_EXAMINED else [free[0], free[-1]]
    most = LIMITS["classes"]
    few = [name for name in examined if len(sheet[name][: 4 * most].unique()) <= most]
    words = {name: _without_gaps(sheet.text(name)) for name in few}
    fitting = [name for name in words if _fault(words[name], name) is None]
    texts = [
        name for name in fitting if None in amounts([w.lstrip("<>≤≥= ") for w in words[name].values], ".")
    ]
    choices = texts if len(texts) == 1 else [name for name in free[-1:] if name in texts]
    if not texts:
        whole = [name for name in fitting if not _has_fractions(words[name].values)]
        choices += [name for name in (*free[-1:], *free[:1]) if name in whole]
    if not choices:
        options = f" These could: {quoted(fitting)}." if fitting else ""
        raise UserError(f"Name the column of {sheet.name} that holds the labels, with --target.{options}")
    return choices[0]


def _without_gaps(words: Categorical) -> Categorical:
    """A ? among numbers does not make them text."""
    known = words.respelled(lambda word: "" if word.lower() in MISSING else word)
    return known if any(amounts(known.values[:_FEW_CLASSES], ".")) else words


def agreed(sheet: Sheet, target: str, test: str, notes: list[Note]) -> Sheet:
    """With the labels of the test part, which is called `test`, spelt as in the training part."""
    if not sheet.part.any() or _fault(labels := sheet.text(target), target):
        return sheet
    trained, tested = labels[sheet.part == 0], labels[sheet.part == 1]
    if (
        not trained.values
        or (matched := as_trained(tested, trained.values, test, notes)).values == tested.values
    ):
        return sheet
    return sheet.with_column(target, pa.array(np.concatenate([trained.texts(), matched.texts()])))


def as_trained(labels: Categorical, known: Sequence[str], file: str, notes: list[Note]) -> Categorical:
    """A new label is the one `known` label that it differs from only in spelling: `Ash.` or `1.0`.

    Not so if `labels` have that one too, and thereby tell the two apart.
    """
    alike = defaultdict(list)
    for label in known:
        alike[meaning(label)].append(label)
    new = {label: alike[meaning(label)] for label in labels.values if label not in known}
    taken = {label: same[0] for label, same in new.items() if len(same) == 1 and same[0] not in labels.values}
    if labels.values and len(new) == len(labels.values) and not taken:
        raise UserError(
            f"No label of {file} ({quoted(labels.values, 4)}) is among those of training "
            f"({quoted(known, 4)}). Spell the classes alike in both, or check --target."
        )
    if taken:
        notes.append(Note(f"In {file}, {listed(f'{a!r} is taken as {b!r}' for a, b in taken.items())}."))
    return labels.respelled(lambda label: taken.get(label, label))


def check_labels(labels: Categorical, where: str, notes: list[Note]) -> None:
    """Refuse labels that are not classes, and point out those that look like slips."""
    if fault := _fault(labels, where):
        raise UserError(fault)
    check_size(where, classes=len(labels.values))
    if pairs := nearly_equal(labels.values):
        notes.append(Note(f"These labels are nearly the same, but count as different classes: {pairs}."))
    if marks := [label for label in labels.values if label.lower() in MISSING - {"none", "-"}]:
        notes.append(
            Note(f"Read as classes: {quoted(marks)}. To leave such cases out, add --missing {marks[0]!r}.")
        )


def _fault(labels: Categorical, where: str) -> str | None:
    values, counts = labels.values, labels.counts()
    if len(values) < 2:
        found = f"only one class, {values[0][:40]!r}" if values else "no labels"
        return f"{where} has {found}. Classification needs two classes or more: check --target."
    if (longest := max(map(len, values))) > _LONGEST_LABEL:
        return f"{where} has a label of {longest:,} characters, over the limit of {_LONGEST_LABEL}."
    many, mostly_single = len(values) > _FEW_CLASSES, 2 * len(values) > counts.sum() >= 8
    sample = [value for value in values[:500] if value.lower() not in MISSING]
    spread = f"{counted(len(values), 'different value')} in {counted(int(counts.sum()), 'case')}"
    if (many or mostly_single) and None not in amounts(sample, "."):
        if _has_fractions(sample) or mostly_single or np.mean(counts == 1) > 0.2:
            return (
                f"{where} is continuous: it has {spread}. classlab predicts classes, not quantities. "
                "Name another column with --target, or cut this one into ranges."
            )
    elif many and mostly_single:
        return f"{where} has {spread}, so it names cases and not classes. Name another column with --target."
    return None


def _has_fractions(values: list[str]) -> bool:
    return any(each and not each.value.is_integer() for each in amounts(values, "."))
