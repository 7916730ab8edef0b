"""What the audit does about dependent cases: it leaves columns out, groups cases, and orders them."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from shlex import quote

import numpy as np
import pandas as pd

from classlab.contract import Dataset, Floats, Integers, Note, Safeguard
from classlab.data.categorical import Categorical
from classlab.data.columns import DATE, ORDERED, ColumnParser
from classlab.data.dependence.clocks import TELLING_CLOCK
from classlab.data.dependence.clues import NAMES, Clues
from classlab.data.dependence.near_copies import near_copies
from classlab.data.dependence.subjects import Candidate, nested_subjects, nests, one_of_each, units_by_class
from classlab.data.dependence.time_order import is_time_stamp, ranks, rising_steps
from classlab.data.draft import Draft
from classlab.data.phrases import counted, quoted
from classlab.data.spec import Spec
from classlab.errors import UserError


@dataclass(frozen=True)
class Remedy:
    """One thing that the audit did, in the words of a `Safeguard`."""

    action: str
    careful_question: str
    careless_question: str
    keep: tuple[str, ...] = ()
    """The columns to keep so as to undo it; with none, that takes `independent`."""

    @property
    def options(self) -> list[str]:
        return [f"--keep {quote(name)}" for name in self.keep] or ["--independent"]


def _without(names: list[str], why: str) -> Remedy:
    them = "it" if len(names) == 1 else "them"
    return Remedy(f"Left out {quoted(names)}: {why}.", f"without {them}", f"with {them}", tuple(names))


@dataclass(eq=False)
class Dependence:
    """How a draft's cases depend on each other. Each step of `of` sees what the earlier ones did."""

    clues: Clues
    spec: Spec
    notes: list[Note]
    remedies: list[Remedy] = field(default_factory=list)
    clumps: Integers | None = None
    """Equal numbers for the cases that the audit keeps together."""
    grouped_by: str | None = None
    order: Integers | None = None
    gap: int = 0

    @classmethod
    def of(cls, draft: Draft, spec: Spec, notes: list[Note]) -> "Dependence":
        self = cls(Clues(draft, spec.X if spec.data is None else spec.data), spec, notes)
        self._follow_order()
        self._leave_out_counters()
        if draft.reading.window:
            self._block_recordings()
        is_open = not spec.independent and not self._has_users_groups and self.order is None
        if is_open and self._group():
            self._find_order()
        self._leave_out_clocks()
        if is_open and not self.remedies and not spec.keep:
            self._ask_about_neighbours()
        self._report()
        return self

    @property
    def draft(self) -> Draft:
        return self.clues.draft

    def overruled(self) -> Spec:
        """The entry with the options that undo every remedy."""
        keep = (*self.spec.keep, *(name for remedy in self.remedies for name in remedy.keep))
        independent = self.spec.independent or not all(remedy.keep for remedy in self.remedies)
        return replace(self.spec, keep=keep, independent=independent)

    def safeguard(self, careless: Dataset) -> Safeguard:
        """Given the data set as `overruled` reads it. The last remedy has the most to do with the splits."""
        action, last = " ".join(remedy.action for remedy in self.remedies), self.remedies[-1]
        option = " ".join(dict.fromkeys(option for remedy in self.remedies for option in remedy.options))
        return Safeguard(
            action, option, careless, self.grouped_by, last.careful_question, last.careless_question
        )

    @property
    def _has_users_groups(self) -> bool:
        draft = self.draft
        return bool(draft.reading.group or (not draft.reading.target and "groups" in draft.table.columns))

    def _is_kept(self, name: str) -> bool:
        return name in {self.draft.table.match(kept) or kept for kept in self.spec.keep}

    def _leave_out(self, names: list[str], reason: str) -> list[str]:
        """Those of these columns that were features, and are no more. The last feature stays."""
        names = [name for name in names if name in self.draft.features.names and not self._is_kept(name)]
        names = names if len(names) < len(self.draft.features.names) else []
        self.clues = self.clues.without(dict.fromkeys(names, reason))
        return names

    def _follow_order(self) -> None:
        """The user's own."""
        if (name := self.spec.order) is None:
            return
        draft, cases = self.draft, self.draft.cases
        if name in draft.features.names and name not in cases.columns and draft.series is None:
            times = draft.features.select([name]).values[:, 0]
        else:
            name = cases.find(name)
            column = ColumnParser(name, cases.place, draft.reading.decimal or ".", ORDERED).parse(cases[name])
            if column.categories or name == draft.reading.target:
                raise UserError(
                    f"--order needs a column of dates or numbers other than the label, not {name!r}."
                )
            times = column.values
        if not (known := np.isfinite(times)).all():
            raise UserError(
                f"{cases.place(int(known.argmin()))} has no {name!r}. --order needs every case's time."
            )
        self._leave_out([name], "the order of the cases")
        self.order = ranks(times)
        self.notes.append(
            Note(
                f"The cases are in the order of {name!r}, at {counted(self.order.max() + 1, 'time')}.",
                "detail",
            )
        )

    def _leave_out_counters(self) -> None:
        """Clocks among channels, which are out already, and rising sample numbers."""
        if clocks := [name for name, reason in self.draft.left_out.items() if reason == TELLING_CLOCK]:
            self.remedies.append(_without(clocks, "a clock or counter, which tells recordings apart"))
        for name, column in self.clues.possible_clocks().items() if self.draft.series is None else ():
            steps = None if (column.values % 1 > 0).any() else rising_steps(column.values)
            is_numbering = (
                steps is not None and (steps > 0).mean() >= 0.98 and name in self.draft.features.names
            )
            if is_numbering and self._leave_out([name], "only a numbering of the rows"):
                if self.clues.succession(column.values).labels_run:
                    self._act(
                        _without([name], "only a numbering of the rows, which tells the label in this file")
                    )
                else:
                    self.notes.append(
                        Note(f"Left out {name!r}: only a numbering of the rows (--keep uses it).")
                    )

    def _act(self, remedy: Remedy) -> None:
        self.remedies.append(remedy)
        self.notes.append(Note(f"{remedy.action} To overrule that, add {' '.join(remedy.options)}."))

    def _block_recordings(self) -> None:
        """Where classes have one recording each, only other stretches of it can test them."""
        draft, classes = self.draft, self.clues.classes
        assert draft.groups
        assert draft.reading.window
        n_recordings = units_by_class(draft.groups.codes, classes)
        is_lone = (n_recordings == 1).mean() >= 0.5 and np.bincount(classes).min() > 1
        if self._has_users_groups and not (is_lone and nests(draft.groups.codes, classes)):
            return
        if is_lone or self.spec.independent:
            self.clues = replace(self.clues, draft=replace(draft, groups=None))
        if is_lone and not self.spec.independent:
            self.gap = (draft.reading.window - 1) // (draft.reading.stride or draft.reading.window)
            self.order = np.argsort(np.argsort(pd.factorize(classes)[0], kind="stable"))
            action = "Tested on whole stretches of each recording, since a class has no other."
            self._act(Remedy(action, "on other stretches of these recordings", "on shuffled windows"))

    def _group(self) -> bool:
        """By subjects, or else by near copies. False if the user has said that the subjects are none."""
        clues, (rows, firsts) = self.clues, self.clues.distinct
        copies, candidates = None, list(clues.candidates())
        if self.draft.groups:  # The windows of a recording are alike, whatever else they share.
            rows = one_of_each(self.draft.groups.codes, rows)
            candidates = [each for each in candidates if nests(self.draft.groups.codes, each.codes)]
        chain = nested_subjects(candidates, clues.measures, clues.classes, rows)
        is_doubtful = not chain or not chain[0].is_certain
        if is_doubtful and not self.draft.groups and self.spec.duplicates != "independent":
            copies = near_copies(clues.points, clues.classes, rows)
        if copies is not None and chain:  # Near copies share their age, too.
            rows = one_of_each(copies[firsts], rows)
            chain = nested_subjects(candidates, clues.measures, clues.classes, rows)
        kept = [each for each in candidates if self._is_kept(each.column)]
        if levels := list(
            takewhile(lambda level: not any(map(level.equals, kept)), (e.candidate for e in chain))
        ):
            self._group_subjects(levels, candidates)
        elif copies is not None and not chain:
            self.clumps = copies[firsts]
            n = int((np.bincount(copies)[copies] > 1).sum())
            action = f"Kept near copies on one side of each split: {n:,} cases have one."
            self._act(Remedy(action, "on unrelated cases", "on more copies of these"))
        return bool(levels) or not chain

    def _group_subjects(self, levels: list[Candidate], candidates: list[Candidate]) -> None:
        subject, is_table = levels[-1], self.draft.series is None
        name, nameless = subject.column, subject.codes < 0
        # Of two columns of scattered numbers, there is no telling which is the name, and which a weight.
        aliases = [c for c in candidates if (c.is_text or not subject.is_plain) and subject.equals(c)]
        left_out = self._leave_out([each.column for each in [*levels, *aliases]], "names of subjects")
        if others := quoted(dict.fromkeys(each for each in left_out if each != name)):
            self.notes.append(Note(f"Left out {others}: no two groups share a value (--keep uses it)."))
        texts = [str(level) if subject.is_text else f"{level:.0f}" for level in subject.levels]
        self.clumps = np.where(nameless, len(texts) + np.cumsum(nameless) - 1, subject.codes)
        self.grouped_by, n = name, len(np.unique(subject.codes[~nameless]))
        if not self.draft.part.any():  # A test part may share groups that the user never named.
            groups = Categorical([*texts, *(f"(none {i + 1})" for i in range(nameless.sum()))], self.clumps)
            self.clues = replace(self.clues, draft=replace(self.draft, groups=groups))
        shown = name if name == NAMES else repr(name)
        shown = f"the shared part of {shown} ({quoted(texts, 2)})" if subject.is_stem else shown
        can_keep = is_table and not subject.is_stem and name in self.draft.left_out
        action = f"Grouped the cases by {shown}{', and left it out of the features' * can_keep}."
        keep = tuple(each.column for each in levels if not each.is_stem) if can_keep else ()
        self._act(Remedy(action, "on new groups", f"on more cases from these {n:,}", keep))

    def _find_order(self) -> None:
        """By the time along which the features drift most, from one group to the next if there are groups."""
        units = self.draft.groups.codes if self.draft.groups else self.clumps
        rows = self.clues.distinct[0] if units is None else one_of_each(units, self.clues.distinct[0])
        found = {}
        for name, column in self.clues.possible_clocks().items():
            succession = self.clues.succession(column.values, name, rows)
            is_stamp = column.type == DATE or is_time_stamp(column.values)
            # Other numbers may just count the rows of a file that is sorted by class.
            is_time = is_stamp or (rising_steps(column.values) is not None and succession.labels_alternate)
            if is_time and not self._is_kept(name) and succession.drifts:
                found[name] = (is_stamp, succession.correlation), column.values
        if found:
            name = max(found, key=lambda name: found[name][0])
            self.order = ranks(found[name][1])
            action = f"Tested on whole stretches of {name!r}, since the features drift along it."
            self._act(Remedy(action, "at other times", "in between these cases"))

    def _leave_out_clocks(self) -> None:
        """Times that are written as numbers, where they tell the label."""
        for name, column in self.clues.possible_clocks().items() if self.draft.series is None else ():
            if (
                name in self.draft.features.names
                and self._is_clock(name, column.values)
                and self._leave_out([name], "a time")
            ):
                self._act(_without([name], "only a time, which tells the label in this file"))

    def _is_clock(self, name: str, times: Floats) -> bool:
        succession = self.clues.succession(times, name)
        if is_time_stamp(times):
            return succession.labels_run
        if (steps := rising_steps(times)) is None:
            return False
        return succession.labels_alternate or (succession.labels_run and steps.std() <= 0.3 * steps.mean())

    def _ask_about_neighbours(self) -> None:
        """Clean files are often sorted so, and so this alone changes no split."""
        if self.draft.groups or self.clumps is not None or self.order is not None or self.draft.part.any():
            return
        rows = self.clues.succession(
            np.arange(len(self.draft.rows), dtype=float), rows=self.clues.distinct[0]
        )
        if rows.correlation >= 0.15:
            is_grave = rows.correlation >= 0.6 and rows.labels_run
            text = (
                f"Each case resembles the next in the file, beyond their classes (correlation "
                f"{rows.correlation:.2f}). Were they taken in turn, or from one subject? Then add "
                "protocol=blocked, or --group."
            )
            self.notes.append(
                Note(text, "caution" if is_grave else "notice" if rows.correlation >= 0.35 else "detail")
            )

    def _report(self) -> None:
        classes, part = self.clues.classes, self.draft.part
        if (
            self.order is not None
            and np.count_nonzero(np.diff(classes[np.argsort(self.order)])) == classes.max()
        ):
            text = (
                "Each class is one stretch of time, so no split can tell the classes from whatever else "
                "changed between them, such as a sensor's place. To learn that, record each class again."
            )
            self.notes.append(Note(text, "caution"))
        if not part.any():
            return
        if self.clumps is not None and (n := np.isin(self.clumps[part > 0], self.clumps[part == 0]).sum()):
            whose = f"share their {self.grouped_by!r} with" if self.grouped_by else "are near copies of"
            text = f"Of the test part's cases, {n:,} {whose} training cases, which flatters a fixed split."
            self.notes.append(
                Note(f"{text} protocol=cv pools the parts, and keeps them together.", "caution")
            )
        if self.clumps is not None or self.order is not None:
            self.remedies.clear()  # A fixed split stays as it is, so its score would not show them.
