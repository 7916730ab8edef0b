"""The error that stands for a mistake the user can mend, and the wording that helps them mend it."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


class UserError(ValueError):
    """A mistake in the command, config or data. The message names the cause and the fix; exit status 2."""


def unknown(what: str, name: object, known: Iterable[object], where: str = "") -> UserError:
    """The error for a name that is not among `known`: it offers the nearest ones, or else lists them."""
    names = list(dict.fromkeys(map(str, known)))
    by_folded = {option.casefold(): option for option in names}
    if nearest := get_close_matches(str(name).casefold(), by_folded):
        advice = f"Did you mean {' or '.join(repr(by_folded[option]) for option in nearest)}?"
    elif names:
        rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
        advice = f"Choose from: {', '.join(names[:_MOST_LISTED])}{rest}."
    else:
        advice = "There is none to choose from: remove it."
    return UserError(f"Unknown {what} {str(name)!r}{f' in {where}' if where else ''}. {advice}")
