"""`classlab completion`: the scripts, and the candidates that they ask `python -m` of this module for."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence

from classlab import metrics, registry
from classlab.cli.listing import names
from classlab.cli.parser import COMMANDS, LISTS, parser_of
from classlab.study.library import GROUPS, Library
from classlab.study.merge import SETTINGS

_SCRIPTS = {
    "bash": """\
_classlab() {
    local IFS=$'\\n'
    COMPREPLY=($(@ASK@ bash "${COMP_LINE:0:COMP_POINT}"))
    if [[ ${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _classlab classlab""",
    "zsh": """\
_classlab() {
    local -a found=(${(f)"$(@ASK@ zsh "$LBUFFER")"})
    compadd -Q -S '' -- ${(M)found:#*=} || compadd -Q -- $found || _files
}
compdef _classlab classlab""",
    "fish": """complete -c classlab -a "(@ASK@ fish (commandline -cp))\"""",
}


def main(options: Namespace) -> int:
    """Print the script for a shell."""
    print(_SCRIPTS[options.shell].replace("@ASK@", f"{shlex.quote(sys.executable)} -P -m {__name__}"))
    return 0


def candidates(words: Sequence[str]) -> list[str]:
    """What the last of the words after `classlab` may become."""
    *before, word = words
    command = COMMANDS.get(before[0] if before else "", COMMANDS["run"])
    library, flags = Library.installed(), parser_of(command).flags()
    components = [entry.name for entry in registry.entries(*registry.KINDS)]
    if word.startswith("-"):
        options = flags
    elif before and before[-1] in flags and before[-1] not in ("-m", "--multirun", "--no-header", "--cfg"):
        options = []  # A file or a column: the shell's own completion takes over.
    elif command.name in ("run", "plan"):
        options = [*(() if before else COMMANDS), *_overrides(word, library)]
    else:
        entries = [name for group in GROUPS for name in names(group, library)]
        options = {"list": list(LISTS), "describe": components + entries, "check": components}.get(
            command.name, []
        )
    return sorted({option for option in options if option.startswith(word)})


def _overrides(word: str, library: Library) -> list[str]:
    key, equals, value = word.partition("=")
    if not equals:
        return ["+experiment=", *(f"{name}=" for name in (*GROUPS, *SETTINGS))]
    group = key.lstrip("+~")
    done = value[: max(value.rfind(","), value.rfind("[")) + 1]
    options = names(group, library) if group in GROUPS else metrics.CHOICES if group == "metric" else ()
    return [f"{key}={done}{option}" for option in options]


if __name__ == "__main__":
    _shell, _line = sys.argv[1:]
    _words = _line.split()[1:] + [""] * _line.endswith(" ")
    for _candidate in candidates(_words or [""]):
        # Bash takes `=` for the end of a word.
        print(_candidate.partition("=")[2] if _shell == "bash" and "=" in _words[-1] else _candidate)
