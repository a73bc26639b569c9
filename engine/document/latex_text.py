"""Any text as LaTeX that prints it literally, with the fonts that every TeX installation has.

Characters outside ASCII stay in the source, and the preamble defines those that it uses.
"""

import re
import unicodedata
from collections.abc import Iterator

from engine.document.tex_math import MATH_SYMBOLS

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    **{char: f"\\{char}" for char in "#$%&_{}"},
    # Braces keep [ and * from joining a preceding \\.
    **{char: f"{{{char}}}" for char in "[]*"},
}
_SPECIAL = re.compile(rf"[{re.escape(''.join(_ESCAPES))}]|([-,<>'])(?=\1)")
_PREDEFINED = re.compile(r"(?![ĦħĸĿŀŉŦŧſ])[À-ž…’‘“”–—€°½¼¾«»£§]")
_GREEK_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo", strict=True))
_ACCENTS = {"\N{COMBINING ACUTE ACCENT}": r"\acute", "\N{COMBINING DIAERESIS}": r"\ddot"}
# The positions of the Cyrillic letters in the AMS font wncyr10.
_CYRILLIC_SLOTS = {
    **dict(zip("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя", range(32), strict=True)),
    **dict(zip("АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", range(65, 91), strict=True)),
    **dict(zip("абцдефгхијклмнопчрстувщшыз", range(97, 123), strict=True)),
    "Ь": 94,
    "Ъ": 95,
    "ь": 126,
    "ъ": 127,
    "№": 125,
}


def escape_text(text: str) -> str:
    """Return LaTeX for text mode. Ligatures such as `--` are prevented."""
    text = unicodedata.normalize("NFC", text)
    return _SPECIAL.sub(lambda match: _ESCAPES.get(match[0], rf"{match[0]}\kern0pt{{}}"), text)


def iterate_declarations(source: str) -> Iterator[str]:
    """Yield a declaration of each character in `source` that LaTeX does not know."""
    for char in sorted(set(source)):
        if not char.isascii() and not _PREDEFINED.fullmatch(char):
            yield rf"\DeclareUnicodeCharacter{{{ord(char):04X}}}{{{_define_character(char)}}}"


def _define_character(char: str) -> str:
    if char.isascii():
        return escape_text(char)
    if char in _CYRILLIC_SLOTS:
        return rf"\cyrillicletter{{{_CYRILLIC_SLOTS[char]}}}"
    if char in MATH_SYMBOLS:
        return rf"\ensuremath{{{MATH_SYMBOLS[char]}}}"
    if position := re.match("<(super|sub)>", unicodedata.decomposition(char)):
        base = "".join(map(_define_character, unicodedata.normalize("NFKC", char)))
        return rf"\text{position[1]}script{{{base}}}"
    if char in _GREEK_LOOKALIKES:
        return r"\ensuremath{o}" if char.islower() else _GREEK_LOOKALIKES[char]
    base, *accents = list(unicodedata.normalize("NFD", char))
    if not accents:
        return f"{{[U+{ord(char):04X}]}}"
    symbol = MATH_SYMBOLS.get(base) or rf"\text{{{_define_character(base)}}}"
    for accent in accents:
        symbol = f"{_ACCENTS.get(accent, '')}{{{symbol}}}"
    return rf"\ensuremath{{{symbol}}}"
