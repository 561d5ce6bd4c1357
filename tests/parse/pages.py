"""Responses to parse, and a readable view of a document's words."""

from itertools import islice

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.parse.document import LINK_FIELDS, PAGE_FIELDS
from kgcrawl.parse.parser import parse
from kgcrawl.text.words import base_form

URL = "http://example.org/dir/page.html"
SENTENCES = [
    "A compiler translates a program from one language into another, and lists the mistakes that it finds on its way.",
    "The parser builds a tree from the tokens, which later passes annotate with types and then rewrite step by step.",
    "Register allocation decides which values stay in the processor, while the others are spilled into its memory.",
    "Finally the linker joins the pieces, resolves their symbols, and writes a file that the system is able to run.",
]
ARTICLE = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES)


def response(body, content_type="text/html", url=URL, headers=()):
    body = body.encode() if isinstance(body, str) else body
    headers = (*([("Content-Type", content_type)] if content_type else []), *headers)
    return Response(url, 200, headers, body, 0.0, AddressScope.PUBLIC)


def read(*arguments, **options):
    return parse(response(*arguments, **options))


def urls(document):
    return [link.url for link in document.links]


def fields(document):
    words = map(base_form, document.words.split())
    return [" ".join(islice(words, size)) for size in document.sizes]


def link_fields(document, number=0):
    start = PAGE_FIELDS + number * LINK_FIELDS
    return fields(document)[start : start + LINK_FIELDS]


def slow_page():
    """Takes seconds, though it is within every limit."""
    return response(
        "<ul>" + "".join(f"<li>item <b>number {n}</b> of many</li>" for n in range(600_000)), url=URL + "?slow"
    )
