"""The words that a URL spells."""

import re
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from kgcrawl.fetch.urls import host, origin
from kgcrawl.text.words import BREAK, tokenise

_LONGEST = 600  # characters, as escaped
_ENDING = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,4}$")
_PART = re.compile(r"[A-Z]{2,}(?![a-zß-ÿ])|[A-ZÀ-Þ]?[^\W\dA-Z_]+|[A-Z]|\d+")
_IDENTIFIER = re.compile(r"(?:\d+[A-Za-z]+){2}\d|[A-Za-z]\d{5}")
_IP_NUMBER = re.compile(r"[\d.]+|\[.*")
_UNDER_COUNTRY = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})  # as in .com.cn and .ac.uk


def address_words(url: str, encoding: str = "utf-8") -> str:
    """With a break after the host and each folder. `encoding` is tried for escapes that are not UTF-8."""
    return _address_words(url[:_LONGEST], encoding)


def path_words(url: str, encoding: str = "utf-8") -> str:
    """Only those of the folders and the name, and of none that looks like a serial number or a hash."""
    segments = _ENDING.sub("", url[len(origin(url)) : _LONGEST].partition("?")[0]).split("/")
    found = [_segment_words(segment, encoding) for segment in segments if not _IDENTIFIER.search(segment)]
    return f" {BREAK} ".join([words for words in found if words and words != BREAK])


@lru_cache(maxsize=1 << 14)
def _address_words(url: str, encoding: str) -> str:
    site = origin(url)
    path, _, query = url[len(site) :].partition("?")
    segments = [*_ENDING.sub("", path).split("/"), *query.split("&")]
    found = [_host_words(site), *[_segment_words(segment, encoding) for segment in segments if segment]]
    return f" {BREAK} ".join([words for words in found if words and words != BREAK])


@lru_cache(maxsize=1 << 12)
def _host_words(site: str) -> str:
    name = host(site).removesuffix(".")
    if _IP_NUMBER.fullmatch(name):
        return ""
    labels = name.split(".")
    if len(labels) > 1 and len(labels.pop()) == 2 and len(labels) > 1 and labels[-1] in _UNDER_COUNTRY:
        labels.pop()
    return _words(" ".join(_in_unicode(label) for label in labels if label.rstrip("0123456789") != "www"))


def _in_unicode(label: str) -> str:
    return label[4:].encode().decode("punycode", "replace") if label.startswith("xn--") else label


@lru_cache(maxsize=1 << 14)
def _segment_words(segment: str, encoding: str) -> str:
    if "%" in segment:
        raw = unquote_to_bytes(segment)
        try:
            segment = raw.decode()
        except UnicodeError:
            segment = raw.decode(encoding, "replace")
    return _words(segment)


def _words(text: str) -> str:
    return tokenise(" ".join(_PART.findall(text)))
