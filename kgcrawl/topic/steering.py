"""Apply a concept's kg:sense and kg:notSense annotations to the senses that HowNet offers for its names."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote

from kgcrawl.errors import OntologyError
from kgcrawl.hownet.dictionary import HowNet, Sense
from kgcrawl.ontology.model import Concept
from kgcrawl.vocabulary import sememe_iri

NO_SENSE = "none"
_SEMEME = re.compile(r'[^{}:=,;"|]+\|[^{}:=,;"|]+')


class Steering:
    """A concept's kg:sense and kg:notSense. Each value is a definition, a sememe by either of its names, or "none"."""

    def __init__(self, concept: Concept, hownet: HowNet) -> None:
        self._concept, self._hownet = concept, hownet
        self.silenced = any(value.strip().lower() == NO_SENSE for value in concept.senses)
        self._wanted = [] if self.silenced else [self._read("kg:sense", value) for value in concept.senses]
        self._unwanted = [self._read("kg:notSense", value) for value in concept.not_senses]

    def pins(self, sense: Sense) -> bool:
        return any(_matches(sense, value) for value in self._wanted)

    def allowed(self, senses: Sequence[Sense]) -> list[Sense]:
        """A name without a pinned sense keeps only senses of the same kind as one."""
        left = [s for s in senses if not self.silenced and not any(_matches(s, value) for value in self._unwanted)]
        if not self._wanted:
            return left
        heads = {self._sememes_in(value)[0] for value in self._wanted}
        return [s for s in left if self.pins(s)] or [s for s in left if s.sememes[0] in heads]

    def extra(self, offered: Sequence[Sense]) -> list[Sense]:
        """The pinned senses that none of the concept's names has."""
        unmet = [value for value in self._wanted if not any(_matches(sense, value) for sense in offered)]
        definitions = [value if value.startswith("{") else f"{{{value}}}" for value in unmet]
        return [Sense(self._concept.label, "", "noun", text, self._sememes_in(text)) for text in definitions]

    def _read(self, annotation: str, value: str) -> str:
        if value.startswith(sememe_iri("")):
            value = unquote(value.removeprefix(sememe_iri("")))
        value = " ".join(unicodedata.normalize("NFKC", value).split())  # a Chinese keyboard types wide punctuation
        if value.startswith("{") and self._sememes_in(value):
            return value
        for sememe in self._hownet.sememe_counts:
            if value.lower() in (sememe.lower(), *sememe.lower().split("|")):
                return sememe
        raise OntologyError(
            f"{annotation} of {self._concept.label!r} is {value!r}, which is no HowNet definition or sememe;"
            " copy one from `kgcrawl hownet lookup WORD`"
        )

    def _sememes_in(self, text: str) -> tuple[str, ...]:
        named = (sememe.strip() for sememe in _SEMEME.findall(text))
        return tuple(dict.fromkeys(sememe for sememe in named if sememe in self._hownet.sememe_counts))


def _matches(sense: Sense, value: str) -> bool:
    if value.startswith("{"):
        return unicodedata.normalize("NFKC", sense.definition).replace(" ", "") == value.replace(" ", "")
    return value in sense.sememes
