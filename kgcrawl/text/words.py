"""Cut text into normalised words: Chinese segmented and simplified, English lower-cased and in its base form."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from kgcrawl.text.function_words import FUNCTION_WORDS
from kgcrawl.text.lemmas import lemma

BREAK = "|"  # stands for punctuation, so that no phrase is found across it
LONGEST_WORD = 40
_LENGTH_CHANGES = 0, 1, -1, 2, -2, 3  # between a word of the mainland and Taiwan's
_LATIN = "\u0250"  # where its letters end

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_PUNCTUATION = ".,;:!?|。，；：！？、"
_LETTERS = rf"[^\W_{_HAN}]"
_TOKEN = re.compile(
    rf"{_LETTERS}+(?:[\u00ad\u0300-\u036f]+{_LETTERS}*)*(?:\+\+|#(?![^\W_]))?|[{_HAN}]{{1,200}}|[{_PUNCTUATION}]"
)
_HAN_RUN = re.compile(f"[{_HAN}]+")
# Plain ASCII is cut by a table, many times faster than by _TOKEN, which then reads only the stretches that are not.
_PLAIN = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "+#" else ord(BREAK if chr(byte) in _PUNCTUATION else " ")
    for byte in range(256)
)
_NOT_PLAIN = bytes(ord("+") if byte > 127 or chr(byte) == "#" else byte for byte in range(256))  # marks them with +
_SPACES = re.compile(b"  +")
_NO_LATIN_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalpha())


class Span(NamedTuple):
    word: str
    start: int
    end: int


def tokenise(text: str) -> str:
    """A text's words as they are written, joined by spaces. Chinese is simplified and segmented."""
    data = text.encode(errors="surrogatepass").translate(_PLAIN).replace(b"|", b" | ")
    plain = _SPACES.sub(b" ", data).strip()
    if plain.isascii() and b"+" not in plain and b"#" not in plain:
        return plain.decode()
    marked, pieces, done = plain.translate(_NOT_PLAIN) + b" ", [], 0
    while (found := marked.find(b"+", done)) >= 0:
        start, end = marked.rfind(b" ", done, found) + 1, marked.index(b" ", found)
        pieces.append(plain[done:start].strip().decode())
        pieces += map(_cut, _TOKEN.findall(plain[start:end].decode(errors="surrogatepass")))
        done = end
    return " ".join(filter(None, [*pieces, plain[done:].strip().decode()]))


def words(text: str) -> list[str]:
    return list(map(base_form, tokenise(text).split()))


def spans(text: str) -> Iterator[Span]:
    """The same words as `words`, each with its place in the text."""
    tokens = tokenise(text).split()
    return (Span(base_form(token), *place) for token, place in zip(tokens, token_offsets(text), strict=True))


def token_offsets(text: str) -> list[tuple[int, int]]:
    """The start and end of each token of `tokenise`."""
    if text.isascii() or (not _HAN_RUN.search(text) and normalised(text) == text):  # then no token is cut further
        return list(map(re.Match.span, _TOKEN.finditer(text)))
    offsets: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        offsets += pairwise(accumulate(_written_lengths(token[0]), initial=token.start()))
    return offsets


def _written_lengths(token: str) -> list[int]:
    """The length that each of a token's words has as it is written, which may differ: 互联网 is 網際網路."""
    parts = _cut(token).split()
    if "".join(parts) == token:
        return list(map(len, parts))
    lengths, left = [], sum(map(len, parts))
    for part in parts[:-1]:
        near = (size for size in (len(part) + step for step in _LENGTH_CHANGES) if 0 < size < len(token))
        same = (size for size in near if _mainland(token[:size]) == part)
        lengths.append(next(same, round(len(part) * len(token) / left)))
        token, left = token[lengths[-1] :], left - len(part)
    return [*lengths, len(token)] if parts else []


def is_chinese(word: str) -> bool:
    return _HAN_RUN.match(word) is not None


def is_content(word: str) -> bool:
    """Whether a normalised word can say anything about a subject."""
    return word != BREAK and word not in FUNCTION_WORDS and not word.isdigit()


def join(parts: list[str]) -> str:
    """Write words as one term. Chinese has no spaces, so the term is the same however it was segmented."""
    term = ""
    for part in parts:
        term = extend(term, part) if term else part
    return term


def extend(term: str, word: str) -> str:
    is_spaced = (term.isascii() and word.isascii()) or not (is_chinese(term[-1]) or is_chinese(word))
    return f"{term} {word}" if is_spaced else term + word


def chinese_share(text: str) -> float:
    """How much of a text is Chinese, from 0 to 1; a character says about as much as three letters."""
    characters = sum(map(len, _HAN_RUN.findall(text)))
    letters = len(text.encode(errors="ignore").translate(None, _NO_LATIN_LETTERS))
    return 3 * characters / max(1, 3 * characters + letters)


def simplify(chinese: str) -> str:
    """Traditional text also has its own terms (軟體 for 软件), which must not be applied to Simplified text."""
    return chinese if _converter("t2s")(chinese) == chinese else _mainland(chinese)


def _mainland(traditional: str) -> str:
    return _converter("t2s")(_converter("tw2sp")(traditional))


def written_forms(simplified: str) -> set[str]:
    """A Chinese word as the mainland, Hong Kong and Taiwan write it."""
    return {simplified, *(_converter(table)(simplified) for table in ("s2t", "s2tw", "s2twp"))}


def without_chinese(text: str) -> str:
    return text if text.isascii() else _HAN_RUN.sub(" ", text)


def normalised(text: str) -> str:
    """With letters as `tokenise` gives them: composed, of the usual width, and without soft hyphens."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.replace("\u00ad", ""))


def simplified_character(character: str) -> str:
    simplified = _converter("t2s")(character)
    return simplified if len(simplified) == 1 else character


@lru_cache(maxsize=1 << 16)
def _cut(token: str) -> str:
    if token in _PUNCTUATION:
        return BREAK
    token = " ".join(normalised(token).split())  # a few letters unfold
    return " ".join(_segmenter()(simplify(token))) if is_chinese(token) else token


def base_form(token: str) -> str:
    """The normalised word for one token of `tokenise`."""
    lower = token.lower()
    if len(lower) > LONGEST_WORD or (len(lower) > 4 and lower.isdigit()):
        return BREAK
    if 1 < len(token) <= 4 and token.isupper():
        return token if lower in FUNCTION_WORDS else lower  # IT is not "it", nor AIDS "aid"
    # An -ing form is often a noun of its own: training is not about trains.
    if lower.endswith("ing") or lower in FUNCTION_WORDS or not lower.isalpha() or len(lower) < 3 or lower > _LATIN:
        return lower
    return lemma(lower)


@cache
def _converter(table: str) -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC(table).convert
    return convert


@cache
def _segmenter() -> Callable[[str], list[str]]:
    import rjieba

    cut: Callable[[str], list[str]] = rjieba.cut
    return cut
