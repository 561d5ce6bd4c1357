"""Full-text search as SPARQL functions: kg:search, kg:searchScore and kg:snippet."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode

from kgcrawl.errors import KgcrawlError, QueryError
from kgcrawl.fetch.urls import as_iri
from kgcrawl.rdf.terms import kg, text
from kgcrawl.store import search
from kgcrawl.store.pages import text_of
from kgcrawl.store.passages import annotated_passages
from kgcrawl.store.record import Record

_PASSAGE = re.compile(r"urn:kgcrawl:crawl:.*#passage-(\d+)-(\d+)")

Hits = dict[str | int, search.Hit]  # by the page's IRI, and by its id


class SearchFunctions:
    """The functions for one query. Each takes a page or a passage, and the words."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._hits = lru_cache(maxsize=256)(self._search)
        self._passages = lru_cache(maxsize=256)(self._passage_texts)
        self.error: KgcrawlError | None = None  # Oxigraph would take it for an unbound value, and go on

    def by_name(self) -> dict[NamedNode, Callable[..., Any]]:
        return {
            kg.search: self._function(lambda hit, passage, words: Literal(hit is not None)),
            kg.searchScore: self._function(lambda hit, passage, words: hit and Literal(hit.score)),
            kg.snippet: self._function(self._snippet),
        }

    def _function(self, value: Callable[[search.Hit | None, str | None, str], Any]) -> Callable[..., Literal | None]:
        def call(*arguments: Any) -> Any:
            try:
                return None if self.error else value(*self._found(*arguments), arguments[1].value)
            except KgcrawlError as error:
                self.error = error
                return None

        return call

    def _found(self, *arguments: Any) -> tuple[search.Hit | None, str | None]:
        """The hit, if the page or the passage has the words; and the passage's text, if it is one."""
        if len(arguments) != 2 or not isinstance(arguments[0], NamedNode) or not isinstance(arguments[1], Literal):
            raise QueryError('a search takes a page or a passage, and the words: kg:search(?page, "dirty read")')
        iri, words = arguments[0].value, arguments[1].value
        hits, passage = self._hits(words), _PASSAGE.fullmatch(iri)
        if not passage:
            return hits.get(iri), None
        page, position = map(int, passage.groups())
        passage_text = self._passages(page).get(position, "") if page in hits else ""
        return (hits[page], passage_text) if passage_text and search.has_words(passage_text, words) else (None, None)

    def _snippet(self, hit: search.Hit | None, passage: str | None, words: str) -> Literal | None:
        if hit is None:
            return None
        with Record(self._folder) as record:
            return text(search.snippet_of(passage or text_of(record, hit.page), words))

    def _search(self, words: str) -> Hits:
        hits = search.search(self._folder, words, limit=None, snippets=False).hits
        return {key: hit for hit in hits for key in (as_iri(hit.url), hit.page)}

    def _passage_texts(self, page: int) -> dict[int, str]:
        with Record(self._folder) as record:
            return {passage.position: passage.text for passage in annotated_passages(record, page)}
