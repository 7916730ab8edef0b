"""Any text as LaTeX that pdflatex sets with no package."""

import unicodedata

from classlab.publish.text import printable

_SYMBOLS = (
    "≥geq ≤leq ≠neq ≈approx ±pm ×times ÷div ·cdot •bullet ∞infty √surd ∈in ∑Sigma ∆Delta ∂partial ℓell µmu "
    "→rightarrow ←leftarrow ↑uparrow ↓downarrow ↔leftrightarrow "
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho "
    "σsigma ςvarsigma τtau υupsilon φvarphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
"""Each with the name of its command."""
_SPELT = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    # After the `\\` that ends a row, these would be read as its options.
    **{special: f"{{{special}}}" for special in "[]*"},
    **{symbol[0]: f"$\\{symbol[1:]}$" for symbol in _SYMBOLS.split()},
    **{raised: f"$^{digit}$" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"$_{digit}$" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{same: same for same in "ßæÆøØœŒłŁı¡¿§£€©®™…‘’“”"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "°": r"$^\circ$",
    "†": r"$^\dagger$",
    "\0": "{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def escaped(text: str) -> str:
    """A character that pdflatex's fonts lack is given by its number there. XeLaTeX and LuaLaTeX set it."""
    parted = printable(text).replace("--", "-\0-").replace("--", "-\0-")
    return "".join(map(_character, unicodedata.normalize("NFC", parted)))


def _character(character: str) -> str:
    if character in _SPELT or character.isascii():
        return _SPELT.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if letter.isascii() and all(mark in _ACCENTS for mark in marks):
        letter = _character(letter)
        for mark in marks:
            letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
        return letter
    return f"{{\\ifdefined\\Umathchar {character}\\else(U+{ord(character):04X})\\fi}}"
