"""The forms in which people write a name: spellings, inflections, derived words, and labels turned round."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from kgcrawl.text.function_words import FUNCTION_WORDS
from kgcrawl.text.words import BREAK, LONGEST_WORD, base_form, tokenise

_SHORTEST_STEM = 4
_BRITISH = (
    (re.compile(r"[ao]e(?=[a-z]{3})"), "e"),  # anaemia, oedema
    (re.compile(r"(?<=[a-z]{3})our"), "or"),
    (re.compile(r"(?<=[a-z]{3})is(?=e[dr]?$|ation$|ing$)"), "iz"),
    (re.compile(r"(?<=[a-z]{2}[bt])re$"), "er"),
)
_MAY_BE_BRITISH = re.compile("|".join(pattern.pattern for pattern, _ in _BRITISH))
_PLURAL = re.compile(r"(?<=[a-z]{2}[^su])s$|(?<=[a-z]{2}(?:sh|ch|ss))es$|(?<=[a-z]{2}x)es$")
_ADJECTIVE_ENDINGS = ("atous", "ical", "eous", "ial", "eal", "ous", "ary", "oid", "ent", "ic", "al", "ar")
_NOUN_ENDINGS = ("ality", "arity", "ence", "ism", "ium", "ity", "ion", "ia", "is", "ae", "um", "us", "a", "e", "i", "y")
_ENDINGS = tuple(sorted(_ADJECTIVE_ENDINGS + _NOUN_ENDINGS, key=len, reverse=True))
_LATIN_PLURALS = (("um", "a"), ("us", "i"), ("a", "ae"), ("is", "es"))
_PLURAL_ENDINGS = ("s", "a", "ae", "i", "x", "men", "ren", "xen", "feet", "eeth", "eese", "ice", "people")
_GREEK_STEM = re.compile(r"(?<=o)t$|(?<=pla)st$")  # necrotic and necrosis, plastic and -plasia

_BRACKETED = re.compile(r"(?:^|(?<=\s)|(?<=[^\x00-\x7f]))(?:\([^()]*\)|\[[^\[\]]*\])|（[^（）]*）|【[^【】]*】")
# A dash without spaces is a hyphen in "blood–brain barrier".
_SEPARATOR = re.compile(r"[()\[\]{}<>=\t“”\"—…•→（）［］【】《》〈〉「」『』]|\s[^\w\s+]+(?=\s)|\s–|–(?=\s)")
_INVERTED = re.compile(r"([^,]+), ([^,]+)(?:, ([^,]+))?")
_A_LIST = re.compile(r"\b(?:and|or)\b|&")
_WORD = re.compile(r"[^\W_]+")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d_])[-‐‑](?=[^\W\d_])")


@lru_cache(maxsize=1 << 16)
def plain(token: str) -> str:
    """A token's base form, in the singular, without accents and in American spelling."""
    word = base_form(token)
    if word == BREAK:  # a long number or word says nothing of a page's subject, but ISO 27001 is not ISO 9001
        return token.lower()
    if not word.isascii():
        if word[0] > "\u024f":  # only Latin letters lose their marks
            return word
        word = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    if word == token.lower() and not token.isupper():  # the dictionary may lack it
        word = _PLURAL.sub("", word) if not word.endswith("is") else word
    for pattern, american in _BRITISH if _MAY_BE_BRITISH.search(word) else ():
        word = pattern.sub(american, word)
    return word


@lru_cache(maxsize=1 << 16)
def stem(token: str) -> str:
    """What a noun shares with its adjective, as in patella and patellar, or abnormal and abnormality."""
    word = plain(token)
    if word.endswith(_ENDINGS):
        for ending in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                return _GREEK_STEM.sub("s", word.removesuffix(ending))
    return word


def is_derived(token: str, noun: str) -> bool:
    """Whether a token with a noun's stem is its adjective, or its Latin plural."""
    word = token.lower()
    is_plural = any(noun.endswith(one) and word.endswith(many) for one, many in _LATIN_PLURALS)
    return is_plural or (word.endswith(_ADJECTIVE_ENDINGS) and noun[1:].islower())


def is_noun_form(token: str) -> bool:
    """Whether a token is its base form or a plural of that: "best" is not goods, nor "struck" a strike."""
    word = token.lower()
    return base_form(word) == word or word.endswith(_PLURAL_ENDINGS)


def separators(text: str) -> frozenset[str]:
    """The brackets, quotes, dashes and bullets in a text. No name is read across one, unless it has that one itself."""
    return frozenset(mark.strip(" ") for mark in _SEPARATOR.findall(text))


def spellings(name: str) -> Iterator[tuple[str, str]]:
    """A label as it stands, and as running text would have it, each with the words in brackets that it leaves out.

    `Gout [Finding]` is gout, and `Cancer, lung` is lung cancer.
    """
    forms = {name: ""}
    if bare := without_qualifier(name):
        qualifier = " ".join(_BRACKETED.findall(name))
        forms |= dict.fromkeys([bare, *_uninverted(bare)], qualifier)
    for text, qualifier in forms.items():
        yield text, qualifier
        if (joined := _INNER_HYPHEN.sub("", text)) != text:
            yield joined, qualifier


def without_qualifier(name: str) -> str:
    return " ".join(_BRACKETED.sub(" ", name).split())


def _uninverted(name: str) -> Iterator[str]:
    if (parts := _INVERTED.fullmatch(name)) and not _A_LIST.search(name):
        yield " ".join(filter(None, reversed(parts.groups())))
        yield name.replace(",", "")


def hyphenated_pairs(text: str) -> set[tuple[str, str]]:
    """The words on each side of each hyphen."""
    pairs = set()
    for before, after in pairwise(text.split("-")):
        if (first := _WORD.match(before[:-LONGEST_WORD:-1])) and (second := _WORD.match(after)):
            pairs.add((first[0][::-1], second[0]))
    return pairs


def telling_indexes(tokens: list[str]) -> list[int]:
    """A name is the same without the s of a possessive, or the article in "of the". But "file the system" is none."""
    return [
        index
        for index, (before, token) in enumerate(pairwise(["of", *tokens]))
        if token != "s" and not (token in ("the", "The") and before.lower() in FUNCTION_WORDS)
    ]


def name_tokens(name: str) -> list[str]:
    """The tokens that tell, without punctuation at either end."""
    written = tokenise(name).split()
    tokens = [written[index] for index in telling_indexes(written)]
    inner = [index for index, token in enumerate(tokens) if token != BREAK]
    return tokens[inner[0] : inner[-1] + 1] if inner else []
