"""Compares what a page shows with what was printed, and mends the page.

A line of `...` stands for lines left out. Line breaks, times and generated names do not count, and a number
may be off by what another processor's rounding could do to a near tie.
"""

import re
from difflib import SequenceMatcher

_VARYING = re.compile(
    r"The cheapest that ties .*? against \S+ \w+\.|No method that ties with it is cheaper\."
    r"|[\d.,]+ (?:[µm]?s|min|h|workers?)\b|\bm-[0-9a-f]{32}|─+"
)
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


def _words(text):
    return _NUMBER.sub(r" \1 ", _VARYING.sub("~", " ".join(text.split()))).split()


def _alike(shown, printed):
    if not (_NUMBER.fullmatch(shown) and _NUMBER.fullmatch(printed)):
        return shown == printed
    return abs(float(shown) - float(printed)) <= 0.015 * float(shown) + 1e-4


def _pieces(shown):
    return re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE)


def agrees(shown, printed):
    """Whether `shown` is all that was printed, but for the lines that it leaves out."""
    words, start, pieces = _words(printed), 0, [_words(piece) for piece in _pieces(shown)]
    for piece in pieces:
        places = range(start, len(words) - len(piece) + 1)
        place = next((at for at in places if all(map(_alike, piece, words[at : at + len(piece)]))), None)
        if place is None:
            return False
        start = place + len(piece)
    return len(pieces) > 1 or len(pieces[0]) == len(words)


def mended(shown, printed):
    """What was printed: all of it, or the stretches most like those that are shown."""
    lines = [line.rstrip() + "\n" for line in printed.splitlines()]
    if len(pieces := _pieces(shown)) == 1:
        return "".join(lines)

    def nearest(piece):
        n = piece.count("\n")
        stretches = ("".join(lines[at : at + size]) for size in (n, n + 1, n - 1) for at in range(len(lines)))
        return max(stretches, key=lambda text: SequenceMatcher(None, _words(piece), _words(text)).ratio())

    return "...\n".join(piece and nearest(piece) for piece in pieces)
