"""What the audit has done about a draft's dependent cases, and how to undo it."""

from dataclasses import dataclass, field, replace
from shlex import quote

from classlab.contract import Dataset, Integers, Note, Safeguard
from classlab.data.categorical import Categorical
from classlab.data.dependence.clues import Clues
from classlab.data.draft import Draft
from classlab.data.phrases import quoted
from classlab.data.spec import Spec


@dataclass(frozen=True)
class Remedy:
    """One thing that the audit did, in the words of a `Safeguard`."""

    action: str
    careful_question: str
    careless_question: str
    keep: tuple[str, ...] = ()
    """The columns to keep so as to undo it; with none, that takes `independent`."""

    @classmethod
    def leaving_out(cls, names: list[str], why: str) -> "Remedy":
        them = "it" if len(names) == 1 else "them"
        return cls(f"Left out {quoted(names)}: {why}.", f"without {them}", f"with {them}", tuple(names))

    @property
    def options(self) -> list[str]:
        return [f"--keep {quote(name)}" for name in self.keep] or ["--independent"]


@dataclass(eq=False)
class Dependence:
    """How a draft's cases depend on each other, as far as it has been examined."""

    clues: Clues
    spec: Spec
    notes: list[Note]
    remedies: list[Remedy] = field(default_factory=list)
    clumps: Integers | None = None
    """Equal numbers for the cases that the audit keeps together."""
    grouped_by: str | None = None
    order: Integers | None = None
    gap: int = 0

    @property
    def draft(self) -> Draft:
        return self.clues.draft

    @property
    def has_users_groups(self) -> bool:
        """Named by an option or by the reader, unlike a window's recording."""
        reading = self.draft.reading
        return bool(reading.group or (not reading.target and "groups" in self.draft.table.columns))

    def is_kept(self, name: str) -> bool:
        return name in {self.draft.table.match(kept) or kept for kept in self.spec.keep}

    def leave_out(self, names: list[str], reason: str) -> list[str]:
        """Those of these columns that were features, and are no more. The last feature stays."""
        names = [name for name in names if name in self.draft.features.names and not self.is_kept(name)]
        names = names if len(set(names)) < len(self.draft.features.names) else []
        self.clues = self.clues.without(dict.fromkeys(names, reason))
        return names

    def regroup(self, groups: Categorical | None) -> None:
        self.clues = replace(self.clues, draft=replace(self.draft, groups=groups))

    def record(self, remedy: Remedy) -> None:
        self.remedies.append(remedy)
        self.notes.append(Note(f"{remedy.action} To overrule that, add {' '.join(remedy.options)}."))

    def overruled(self) -> Spec:
        """The entry with the options that undo every remedy."""
        keep = (*self.spec.keep, *(name for remedy in self.remedies for name in remedy.keep))
        independent = self.spec.independent or not all(remedy.keep for remedy in self.remedies)
        return replace(self.spec, keep=keep, independent=independent)

    def safeguard(self, careless: Dataset) -> Safeguard:
        """Given the data set as `overruled` reads it."""
        action = " ".join(remedy.action for remedy in self.remedies)
        option = " ".join(dict.fromkeys(option for remedy in self.remedies for option in remedy.options))
        of_splits = [remedy for remedy in self.remedies if not remedy.action.startswith("Left out")]
        chief = (of_splits or self.remedies)[0]
        return Safeguard(
            action, option, careless, self.grouped_by, chief.careful_question, chief.careless_question
        )
