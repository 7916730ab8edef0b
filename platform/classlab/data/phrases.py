"""Counts and lists, as the audit's sentences give them."""

from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize


def counted(n: int, noun: str) -> str:
    """`1 case`, `1,200 cases`."""
    plural = "" if n == 1 or noun == "series" else "es" if noun.endswith("s") else "s"
    return f"{n:,} {noun}{plural}"


def listed(items: Iterable[str], most: int = 8) -> str:
    """`a, b and 5 more`."""
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def quoted(names: Iterable[str], most: int = 8) -> str:
    """`'a', 'b' and 5 more`."""
    return listed((repr(str(name)[:60]) for name in names), most)


def plain_spelling(word: str) -> str:
    """Without what slips of typing change: letter case and width, spacing, a final full stop."""
    return " ".join(normalize("NFKC", word).casefold().rstrip(".").split())


def nearly_equal(words: Iterable[str]) -> str:
    """`'oak' and 'Oak.'`: the words that differ only as slips of typing do. Empty if there are none."""
    alike = defaultdict(list)
    for word in words:
        alike[plain_spelling(word)].append(repr(word))
    return listed(" and ".join(group) for group in alike.values() if len(group) > 1)
