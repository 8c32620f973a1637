"""Hashes text into token n-grams that are invariant to identifiers, comments and layout."""

import builtins
import keyword
import re
import tokenize
from contextlib import suppress
from typing import NamedTuple

CODE_CONTEXT_LENGTH = 8
WORD_CONTEXT_LENGTH = 3

_RESERVED_NAMES = {*keyword.kwlist, *dir(builtins)}
_WORD = re.compile(r"\w+")


class Ngrams(NamedTuple):
    """For each token: the hash of its n-gram, the hash of its context, and its line index."""

    hashes: list[int]
    contexts: list[int]
    line_indices: list[int]


class _Tokens(NamedTuple):
    texts: list[str]
    line_indices: list[int]

    def add_tokens(self, texts: list[str], line: int) -> None:
        self.texts.extend(texts)
        self.line_indices.extend([line] * len(texts))

    def hash_ngrams(self, length: int) -> Ngrams:
        padded = [""] * length + self.texts
        windows = zip(*(padded[start:-1] for start in range(length)), strict=False)
        contexts = list(map(hash, windows))
        return Ngrams(
            list(map(hash, zip(contexts, self.texts, strict=True))), contexts, self.line_indices
        )


_Statement = tuple[_Tokens, _Tokens, int]
"""A statement's code tokens, the words of its comments, and its line count."""


class NgramExtractor:
    """Caches single-line statements, which recur across the submissions of a class."""

    def __init__(self) -> None:
        self._statement_cache: dict[str, _Statement] = {}

    def extract_ngrams(self, text: str, is_code: bool) -> tuple[Ngrams, Ngrams]:
        """Return the n-grams of code and of prose separately, so that comments split no n-gram."""
        code, words = _Tokens([], []), _Tokens([], [])
        lines = [line.strip() for line in text.split("\n")]
        index = 0
        while index < len(lines):
            if not is_code:
                words.add_tokens(_split_words(lines[index]), index)
                index += 1
                continue
            statement = self._statement_cache.get(lines[index]) or _tokenize_statement(lines, index)
            *parts, length = statement
            if length == 1 and index + 1 < len(lines):  # The last line may be incomplete.
                self._statement_cache[lines[index]] = statement
            for tokens, statement_tokens in zip((code, words), parts, strict=True):
                tokens.texts.extend(statement_tokens.texts)
                tokens.line_indices.extend([index + line for line in statement_tokens.line_indices])
            index += length
        return code.hash_ngrams(CODE_CONTEXT_LENGTH), words.hash_ngrams(WORD_CONTEXT_LENGTH)


def _split_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _tokenize_statement(lines: list[str], start: int) -> _Statement:
    """Number the identifiers by first occurrence. Invalid code is tokenized up to the error."""
    code, words = _Tokens([], []), _Tokens([], [])
    if lines[start].startswith(("%", "!")):
        return code, words, 1
    unread_indices = iter(range(start, len(lines)))
    names: dict[str, str] = {}
    previous_token = ""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for kind, token, (line, _), _, _ in tokenize.generate_tokens(
            lambda: f"{lines[next(unread_indices)]}\n"
        ):
            if kind == tokenize.NEWLINE or (kind == tokenize.NL and not previous_token):
                break
            if token == ";":
                names = {}
            elif kind == tokenize.COMMENT or (kind == tokenize.STRING and not previous_token):
                for number, comment_line in enumerate(token.split("\n"), line - 1):
                    words.add_tokens(_split_words(comment_line), number)
            elif token.strip():
                if kind == tokenize.NAME and previous_token != "." and token not in _RESERVED_NAMES:
                    token = names.setdefault(token, f"name {len(names)}")
                elif kind == tokenize.STRING and token[0] in "fF":  # one token, before Python 3.12
                    token = re.sub(r"\{\w+", "{", token)
                # Formatters add and remove final commas and parentheses, and change quotes.
                if previous_token == "," and token in (")", "]", "}"):
                    del code.texts[-1], code.line_indices[-1]
                if token not in ("(", ")"):
                    code.add_tokens([token.replace("'", '"')], line - 1)
                previous_token = token
    return code, words, max(next(unread_indices, len(lines)) - start, 1)
