"""The words of a page and of its links, field by field."""

from functools import lru_cache

from kgcrawl.parse.address_words import address_words
from kgcrawl.parse.extraction import Extraction
from kgcrawl.parse.links import Target
from kgcrawl.text.words import tokenise

TEXT_LENGTH = 200_000  # characters whose words are kept
REST_LENGTH = 3000
_SUMMARY_PART_LENGTH = 500
_TELLING_BYTES = 16

_repeated_words = lru_cache(maxsize=1 << 15)(tokenise)  # a site's menus come on each of its pages


def fields_of(document: Extraction, title: str, targets: list[Target]) -> tuple[str, tuple[int, ...]]:
    """`Document.words` and `Document.sizes`."""
    summary = [part[:_SUMMARY_PART_LENGTH] for part in (document.description, document.keywords, document.heading)]
    fields = [
        tokenise(title),
        tokenise("|".join(filter(None, summary))),
        tokenise(document.text[:TEXT_LENGTH].replace("\n", "|")),
        tokenise("|".join(rest_of(document.visible, document.text))),
    ]
    for target in targets:
        fields += (
            _repeated_words(target.anchor),
            _repeated_words(target.context),
            address_words(target.url, document.encoding),
        )
    return " ".join(filter(None, fields)), tuple([field.count(" ") + 1 if field else 0 for field in fields])


def rest_of(visible: str, text: str) -> list[str]:
    """The first visible lines that the main text lacks, each once."""
    if visible is text:
        return []
    main = _squeezed(text[:TEXT_LENGTH])
    known = {b"", *main.split(b"\n")}
    main, visible = main.replace(b"\n", b""), visible[:TEXT_LENGTH]
    rest, room = [], REST_LENGTH
    for line, bare in zip(visible.split("\n"), _squeezed(visible).split(b"\n"), strict=True):
        if bare not in known:
            known.add(bare)
            # A short line, such as a menu's "Sport", may well occur somewhere in the main text by chance.
            if len(bare) < _TELLING_BYTES or bare[: 4 * _TELLING_BYTES] not in main:
                rest.append(line[:room])
                room -= len(line) + 1
            if room <= 0:
                break
    return rest


def _squeezed(text: str) -> bytes:
    return text.encode().translate(None, b" ")
