"""Lines that end in a semicolon which parts no fields, as some loggers write them."""

import re

_SAMPLED_BYTES = 2**16


def without_terminators(content: bytes) -> bytes:
    """`1,walk,0.5;` -> `1,walk,0.5`, where most lines end so and have no other semicolon."""
    lines = [line.rstrip() for line in content[:_SAMPLED_BYTES].splitlines() if line.strip()]
    ended = [line for line in lines if line.endswith(b";") and line.count(b";") == 1]
    if 2 * len(ended) <= len(lines) or not all(re.search(rb"[,\t| ]", line) for line in ended):
        return content
    return re.sub(rb",?;[ \t]*(?![^\r\n])", b"", content)
