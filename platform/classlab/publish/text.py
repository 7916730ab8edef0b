"""Users' text, made safe to show."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with the characters that steer a terminal or a typesetter spelt out: `\\x1b`."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
