"""Read a Word document (.docx). mammoth turns it into HTML, all of which is main text."""

import io
import re
import zipfile
import zlib
from xml.parsers.expat import ExpatError

import mammoth
from lxml import etree

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response
from kgcrawl.parse.dates import iso_date
from kgcrawl.parse.dom import Dom
from kgcrawl.parse.extraction import Extraction, Unreadable, UnsupportedType
from kgcrawl.parse.head import read_head
from kgcrawl.parse.html_links import links_of
from kgcrawl.parse.html_page import text_of
from kgcrawl.parse.link_headings import link_headings
from kgcrawl.parse.links import Locator
from kgcrawl.parse.markdown import markdown_of
from kgcrawl.parse.outline import read_outline
from kgcrawl.parse.plain_text import first_line
from kgcrawl.parse.tables import join_rows

MOST_XML_BYTES = 30 * 2**20  # unpacked; a book of a thousand pages has about 10 MB
_PROPERTIES = "docProps/core.xml"
_STYLES = "p[style-name='Title'] => h1:fresh"
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_BROKEN = (zipfile.BadZipFile, zlib.error, ExpatError, etree.XMLSyntaxError, EOFError, OSError, KeyError, ValueError)


def read_word(response: Response) -> Extraction:
    try:
        properties = _properties(response.body)
        html = mammoth.convert_to_html(io.BytesIO(response.body), style_map=_STYLES, convert_image=lambda _: []).value
    except _BROKEN as error:
        raise Unreadable(f"a broken Word document: {error}") from None
    dom = Dom(html)
    outline = join_rows(read_outline(dom.tree.body))
    text, passages = text_of(outline.lines)
    return Extraction(
        base=response.url,
        title=properties.get("title") or first_line(text),
        description=properties.get("subject", ""),
        keywords=properties.get("keywords", ""),
        published=_date(properties.get("created", "")),
        modified=_date(properties.get("modified", "")),
        text=text,
        markdown=markdown_of(outline.lines, Locator(response.url, "utf-8").as_written),
        passages=passages,
        links=links_of(dom, read_head(dom), outline, link_headings(outline)),
    )


def _properties(body: bytes) -> dict[str, str]:
    """Its title, dates and the like. This also refuses an archive that is no document, or too large a one."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        names = archive.namelist()
        if not any(name.startswith("word/document") for name in names):
            raise UnsupportedType("a zip archive")
        if sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename) > MOST_XML_BYTES:
            raise Unreadable(f"it unpacks to more than {MOST_XML_BYTES} bytes", Reason.TOO_LARGE)
        if _PROPERTIES not in names:
            return {}
        root = etree.fromstring(archive.read(_PROPERTIES), etree.XMLParser(resolve_entities=False, no_network=True))
    return {etree.QName(item).localname: (item.text or "").strip() for item in root.iterchildren(etree.Element)}


def _date(stamp: str) -> str:
    found = _DATE.match(stamp)
    return iso_date(*found.groups()) if found else ""
