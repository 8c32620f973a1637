"""Reading answers as people type them."""

import re
import unicodedata

LETTERS = "abcdefghijklmnopqrstuvwxyz"
# The site's self-checks and forms get these two tables too, so each pattern is also JavaScript.
SPELLINGS = {
    "ignored": r"^[\s~≈=]+|[\s_'’]|\.\s*$",
    "percent": r"(?:%|percent|pct|(?:%|percentage)?(?:points?|pts?)|pp)$",
    "over": r"/|(?:outof|of|in)(?=[\d.])",
    "grouped": r"^[+-]?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+(?:\.\d*)?|(?:\.\d{3}){2,})$",
    "decimal": r"^[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?$",
}
MULTIPLES = {
    **{"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6},
    **{"b": 1e9, "bn": 1e9, "billion": 1e9},
}


class Unreadable(ValueError):
    """The answer is missing or ambiguous. The message says how to mend it."""


def read_letters(answer: object, options: int, several: bool) -> list[str]:
    """The chosen letters in order, from the likes of "B", "(b)", "a and c" or ["c", "a"]."""
    parts = answer if isinstance(answer, list | tuple | set | frozenset) else [answer]
    words = "".join(c if c.isalnum() else " " for c in " ".join(map(_text, parts))).split()
    letters = sorted(set("".join(word for word in words if word not in ("and", "option"))))
    if not letters:
        raise Unreadable("There is no answer yet.")
    if not set(letters) <= set(LETTERS[:options]):
        raise Unreadable(f'Use only the letters a to {LETTERS[options - 1]}, as in "b".')
    if len(letters) > 1 and not several:
        raise Unreadable("This question takes one letter.")
    return letters


def read_number(answer: object, unit: str) -> list[float]:
    """What the answer may mean: "1,250" has two readings, as has a bare 0.07 for a percentage."""
    text = re.sub(SPELLINGS["ignored"], "", _text(answer)).replace("\N{MINUS SIGN}", "-")
    if not text:
        raise Unreadable("There is no answer yet.")
    text, percent = re.subn(SPELLINGS["percent"], "", text)
    unit = unit.casefold().replace(" ", "")
    try:
        values = _readings(text.removesuffix(unit))
    except (ValueError, ZeroDivisionError):
        raise Unreadable(f'Give one number, in quotes, as in "12.5{unit}".') from None
    if not re.match(SPELLINGS["percent"], unit):
        return [value / 100 for value in values] if percent else values
    if not percent and 0 < abs(values[0]) <= 1:
        return [values[0], values[0] * 100]
    return values


def _readings(text: str) -> list[float]:
    if len(parts := re.split(SPELLINGS["over"], text)) == 2:
        return [_readings(parts[0])[0] / _readings(parts[1])[0]]
    digits = text.rstrip(LETTERS)
    suffix = text[len(digits) :]
    spellings = []
    if re.match(SPELLINGS["grouped"], digits):
        spellings.append(re.sub(r",|\.(?=.*\.)|(?<=\.\d{3})\.", "", digits))
    if re.match(SPELLINGS["decimal"], digits) and not (spellings and digits.endswith("000")):
        spellings.append(digits.replace(",", "."))
    if not spellings or suffix not in MULTIPLES:
        raise ValueError(text)
    return [float(spelling) * MULTIPLES[suffix] for spelling in spellings]


def _text(answer: object) -> str:
    if answer is None or answer is ...:
        return ""
    return unicodedata.normalize("NFKC", str(answer)).casefold()
