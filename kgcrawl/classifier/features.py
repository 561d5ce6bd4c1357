"""The features of a page for the linear model, in groups by where they come from."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, pairwise
from urllib.parse import unquote

from kgcrawl.classifier.example import Example
from kgcrawl.fetch.urls import origin, site
from kgcrawl.parse.address_words import address_words
from kgcrawl.text.words import BREAK

Features = list[str]  # each once

# A long page costs no more than these allow.
_TEXT_WORDS = 1500
_HEADING_WORDS = 100
_OPENING_WORDS = 60
_MARGIN_WORDS = 30
_ANCHOR_WORDS = 500
_PATH_LENGTH = 200
_DEEPEST = 6
_PIECE = 4

_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+")
_FRONT_PAGES = frozenset({"", "default", "home", "homepage", "index", "main", "welcome"})


class Group(StrEnum):
    """Where a feature comes from. The value is what `explain` calls it, and the name is in the model file."""

    TEXT = "word"
    HEADING = "title or heading"
    TITLE_PIECES = "letters of the title"
    OPENING = "opening words"
    MARGIN = "outside the main text"
    ANCHORS = "link text"
    HOST = "host"
    URL_WORDS = "URL word"
    URL_END = "end of the URL"
    URL_PIECES = "letters of the URL"
    URL_SHAPE = "URL shape"


def features_of(example: Example) -> dict[Group, Features]:
    """A page's features. The groups of the URL are absent when there is none."""
    groups = _of_words(example) | (_of_url(example.url) if example.url else {})
    return {group: _distinct(features) for group, features in groups.items()}


def _distinct(features: Iterable[str]) -> Features:
    found = dict.fromkeys(features)
    found.pop(BREAK, None)
    return list(found)


def _of_words(example: Example) -> dict[Group, Iterable[str]]:
    title = example.title[:_HEADING_WORDS]
    heading = [*title, BREAK, *example.summary[:_HEADING_WORDS]]
    opening = example.text[:_OPENING_WORDS]
    return {
        Group.TEXT: chain(example.text[:_TEXT_WORDS], example.rest[:_TEXT_WORDS]),
        Group.HEADING: chain(heading, _pairs(heading), _codes(heading)),
        Group.TITLE_PIECES: _pieces(title),
        Group.OPENING: chain(opening, _pairs(opening)),
        Group.MARGIN: example.rest[:_MARGIN_WORDS],
        Group.ANCHORS: example.anchors[:_ANCHOR_WORDS],
    }


def _pairs(words: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words) if first != BREAK != second]


def _codes(words: list[str]) -> list[str]:
    """Words with digits, by their pattern: `rfc2616` and `rfc9110` are both `rfc####`."""
    return [_DIGIT.sub("#", word) for word in words if not word.isalpha()]


def _pieces(words: Iterable[str]) -> list[str]:
    """Runs of letters, which let a word that was never seen count like one that was."""
    marked = [f"^{word}$" for word in words]
    return [word[start : start + _PIECE] for word in marked for start in range(len(word) - _PIECE + 1)]


def _of_url(url: str) -> dict[Group, Iterable[str]]:
    path, _, query = url[len(origin(url)) :][:_PATH_LENGTH].partition("?")
    *folders, name = unquote(path).lower().removeprefix("/").split("/")
    words = address_words(url)
    return {
        Group.HOST: [site(url)],
        Group.URL_WORDS: words.split(),
        Group.URL_END: chain(_LETTERS.findall(name), [f"{word}/" for word in _LETTERS.findall("".join(folders[-1:]))]),
        Group.URL_PIECES: _pieces([*folders, name]),
        Group.URL_SHAPE: _shape(folders, name, query),
    }


def _shape(folders: list[str], name: str, query: str) -> list[str]:
    """What a URL says whatever its words are, and so on any site."""
    stem, dot, ending = name.rpartition(".")
    stem, ending = (stem, dot + ending) if dot else (name, "none")
    page = "front page" if stem in _FRONT_PAGES and not query else "page"
    patterns = [_pattern(folder) for folder in folders]
    found = [
        page,
        f"{page} at depth {min(len(folders), _DEEPEST)}",
        f"{page} in /{'/'.join(patterns)}",
        f"file ending {ending}",
        f"file name like '{_pattern(name)}'",
    ]
    if folders:
        found += [f"{page} under /{patterns[0]}", f"{page} in a folder like {patterns[-1]}"]
        folder = folders[-1].lstrip("~")
        if stem and folder and (stem in folder or folder in stem):
            found.append("named like its folder")
    return found + [f"parameter {parameter.partition('=')[0]}" for parameter in query.split("&") if parameter]


def _pattern(segment: str) -> str:
    return _NUMBER.sub("#", _LETTERS.sub("a", segment))
