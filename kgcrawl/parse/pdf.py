"""Read a PDF as text."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain

import pypdfium2
from pypdfium2 import raw as pdfium

from kgcrawl.fetch.response import Response
from kgcrawl.parse.dates import iso_date
from kgcrawl.parse.extraction import Extraction, RawLink, Unreadable
from kgcrawl.parse.markdown import markdown_of_text
from kgcrawl.parse.passages import passages_of_text
from kgcrawl.parse.plain_text import first_line, written_urls
from kgcrawl.parse.strings import composed, tidy_lines

MOST_PAGES = 1000
_URL_BYTES = 8192
_META_KEYS = ("Title", "Subject", "Keywords", "CreationDate", "ModDate")
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads, which a Dask worker may have
_NO_TITLE = re.compile(r"\W*|untitled.*|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|pdf|pptx?|ps|tex)", re.IGNORECASE)
# PDFium joins a word that is hyphenated at a line's end, and leaves a mark for the hyphen.
_HYPHEN_MARK = re.compile("[\x02\ufffe]|-\r?\n")
_WRAPPED_URL = re.compile(r"(?:https?://|www\.)(?:-\r?\n|\S)+")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


def read_pdf(response: Response) -> Extraction:
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(response.body)) as pdf:
            pages = _read_pages(pdf)
            title, subject, keywords, made, changed = (_meta(pdf, key) for key in _META_KEYS)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(f"a broken or locked PDF: {error}") from None
    text = tidy_lines(composed(_with_whole_urls("\n".join(text for text, _ in pages))))
    return Extraction(
        base=response.url,
        title=first_line(text) if _NO_TITLE.fullmatch(title[:300]) else title,
        description=subject,
        keywords=keywords,
        published=_date(made),
        modified=_date(changed),
        text=text,
        markdown=markdown_of_text(text),
        passages=passages_of_text(text),
        links=chain(*[links for _, links in pages], written_urls(text)),
    )


def _date(stamp: str) -> str:
    found = _DATE.match(stamp)
    return iso_date(*found.groups()) if found else ""


def _meta(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _with_whole_urls(text: str) -> str:
    """In a URL, a hyphen at a line's end is its own."""
    return _WRAPPED_URL.sub(lambda url: _HYPHEN_MARK.sub("-", url[0]), text)


def _read_pages(pdf: pypdfium2.PdfDocument) -> list[tuple[str, list[RawLink]]]:
    """Those that can be read."""
    pages = []
    for number in range(min(len(pdf), MOST_PAGES)):
        with suppress(pypdfium2.PdfiumError):
            pages.append(_read_page(pdf, number))
    if not pages:
        raise Unreadable("a broken PDF: none of its pages can be read")
    return pages


def _read_page(pdf: pypdfium2.PdfDocument, number: int) -> tuple[str, list[RawLink]]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
        return text.get_text_range(), list(_links(pdf, page, text))


def _links(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> Iterator[RawLink]:
    position, link, box = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    url = ctypes.create_string_buffer(_URL_BYTES)
    while pdfium.FPDFLink_Enumerate(page, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        if action and 1 < pdfium.FPDFAction_GetURIPath(pdf, action, url, _URL_BYTES) <= _URL_BYTES:
            pdfium.FPDFLink_GetAnnotRect(link, box)
            anchor = text.get_text_bounded(box.left, box.bottom, box.right, box.top)
            yield RawLink(url.value.decode("utf-8", "replace"), anchor)
