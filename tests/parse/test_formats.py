import gzip
import io
import zipfile

import pytest

from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.document import CONTEXT
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.parser import parse
from kgcrawl.parse.word import MOST_XML_BYTES
from tests.parse.pages import link_fields, read, response, urls


def pdf(title, lines=("Notes on compilers", "Read more"), pages=("3 0 R",)):
    drawing = f"BT /F 12 Tf 20 150 Td ({lines[0]}) Tj 0 -50 Td ({lines[1]}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{' '.join(pages)}] /Count {len(pages)} >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R /Annots [5 0 R] "
        "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        "<< /Type /Annot /Subtype /Link /Rect [15 95 150 115] /A << /S /URI /URI (http://example.org/more) >> >>",
        f"<< /Title <FEFF{title.encode('utf-16-be').hex()}> /CreationDate (D:20200102030405Z) >>",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Info 6 0 R >>\n%%EOF".encode()


def sitemap(count, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc> http://example.org/{n} </loc></{entry}>" for n in range(count))
    return f'<?xml version="1.0"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream", "text/html", None])
def test_a_pdf_is_read_as_text(content_type):
    page = read(pdf("编译原理"), content_type)
    assert (page.title, page.text, page.published) == ("编译原理", "Notes on compilers\nRead more", "2020-01-02")
    assert [(link.url, link.anchor) for link in page.links] == [("http://example.org/more", "Read more")]


@pytest.mark.parametrize("title", ["", "Microsoft Word - draft3", "paper.dvi"])
def test_a_pdf_without_a_real_title_takes_its_first_line(title):
    assert read(pdf(title), "application/pdf").title == "Notes on compilers"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (("See http://a.org/type-", "systems now"), "See http://a.org/type-systems now"),
        (("See http://a.org/2019-", "03 now"), "See http://a.org/2019-03 now"),
        (("See http://a.org/b on com-", "pilers"), "See http://a.org/b on compilers"),
    ],
)
def test_a_url_in_a_pdf_keeps_its_hyphen_at_a_lines_end(lines, text):
    page = read(pdf("Notes", lines), "application/pdf")
    assert (page.text, urls(page)[-1]) == (text, text.split()[1])


def test_a_bad_page_of_a_pdf_is_lost_alone():
    assert read(pdf("Notes", pages=("99 0 R", "3 0 R")), "application/pdf").text == "Notes on compilers\nRead more"
    with pytest.raises(Unreadable, match="PDF"):
        read(pdf("Notes", pages=("99 0 R",)), "application/pdf")


def test_a_broken_pdf_is_unreadable():
    with pytest.raises(Unreadable, match="PDF"):
        read(b"%PDF-1.4 and no more", "application/pdf")


def test_plain_text_is_not_markup():
    page = read("====\r\n编译原理\r\n\r\n若 a<b 则见 (http://example.org/b).".encode("gbk"), "text/plain; charset=gbk")
    assert (page.title, page.language) == ("编译原理", "zh")
    assert page.text == "====\n编译原理\n\n若 a<b 则见 (http://example.org/b)."
    assert urls(page) == ["http://example.org/b"]


@pytest.mark.parametrize(
    "content_type", [None, "application/octet-stream", "text/plain", "text/xml", "application/pdf"]
)
def test_html_is_known_by_its_start(content_type):
    assert read("\n<!DOCTYPE html><!-- x --><html><title>Compilers</title>", content_type).title == "Compilers"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "image/png"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "text/html"),
        (b"PK\x03\x04" + bytes(99), None),
        (gzip.compress(bytes(999)), "application/gzip"),
        (b"\x1f\x8b\x08 broken", "application/gzip"),
        (b'{"a": "<p>"}', "application/json"),
        (b"<svg><title>x</title></svg>", "image/svg+xml"),
        (b"<?xml version='1.0'?><orders/>", "application/xml"),
        (b"%!PS-Adobe-3.0", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_things_are_unsupported(body, content_type):
    with pytest.raises(UnsupportedType):
        read(body, content_type)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (sitemap(2), "application/xml"),
        ("\ufeff\n" + sitemap(2), "text/html"),
        (sitemap(2).encode("utf-16"), None),
        (gzip.compress(sitemap(2).encode()), "application/x-gzip"),
        (sitemap(2).removesuffix("</url></urlset>"), "text/xml"),
        ("http://example.org/0\r\nhttp://example.org/1\r\n", "text/plain"),
    ],
    ids=["plain", "mislabelled", "wide", "gzipped", "cut short", "text"],
)
def test_a_sitemap_lists_pages(body, content_type):
    page = read(body, content_type)
    assert page.lists_sources
    assert [(link.url, link.lists_sources) for link in page.links] == [
        (f"http://example.org/{n}", False) for n in (0, 1)
    ]


def test_a_sitemap_index_lists_sitemaps():
    assert [link.lists_sources for link in read(sitemap(2, "sitemapindex", "sitemap"), "text/xml").links] == [
        True,
        True,
    ]


def test_a_sitemap_may_hold_fifty_thousand_urls():
    assert len(read(sitemap(50_010), "text/xml").links) == 50_000


def test_a_gzipped_sitemap_is_held_to_the_size_limit():
    with pytest.raises(Unreadable) as refusal:
        parse(response(gzip.compress(sitemap(999).encode()), "application/gzip"), Limits(sitemap_bytes=9999))
    assert refusal.value.reason == Reason.TOO_LARGE


@pytest.mark.parametrize(
    "feed",
    [
        """<?xml version="1.0" encoding="gb2312"?><rss><channel><title>News</title><link>/</link>
        <item><title>软件&nbsp;& more</title><link>/news/a?x=1&y=2</link>
        <description><![CDATA[<p>About <b>compilers</b></p>]]></description></item></channel></rss>""",
        """<?xml version="1.0" encoding="gbk"?><feed xmlns="http://www.w3.org/2005/Atom" xml:base="/news/">
        <title>News</title><entry><title>软件 &amp; more</title><link rel="edit" href="no"/><link href="a?x=1&amp;y=2"/>
        <summary type="html">About &lt;b>compilers&lt;/b></summary></entry></feed>""",
        """<?xml version="1.0" encoding="gbk"?><rdf:RDF xmlns:rdf="urn:rdf" xmlns="http://purl.org/rss/1.0/">
        <channel><title>News</title></channel><item><title>软件 &amp; more</title>
        <link>http://example.org/news/a?x=1&amp;y=2</link><description>About compilers</description>
        </item></rdf:RDF>""",
    ],
    ids=["rss", "atom", "rdf"],
)
def test_a_feeds_entries_are_links(feed):
    page = read(feed.encode("gbk"), "application/xml")
    assert (page.title, page.lists_sources) == ("News", True)
    assert [(link.url, link.anchor) for link in page.links] == [("http://example.org/news/a?x=1&y=2", "软件 & more")]
    assert link_fields(page)[CONTEXT] == "about compiler"


def test_entities_are_neither_expanded_nor_read_from_files(tmp_path):
    (tmp_path / "note").write_text("private")
    page = read(
        f"""<!DOCTYPE rss [<!ENTITY a "expanded"><!ENTITY b SYSTEM "{(tmp_path / "note").as_uri()}">]>
        <rss><channel><item><title>&a; &b;</title><link>/a</link></item></channel></rss>""",
        "application/rss+xml",
    )
    assert [link.anchor for link in page.links] == ["&a; &b;"]


def test_an_emoji_written_as_two_halves_does_not_cost_the_feed():
    page = read("<rss><item><title>A &#55357;&#xde00;</title><link>/?a&#038;b</link></item></rss>", "text/xml")
    assert [(link.url, link.anchor) for link in page.links] == [("http://example.org/?a&b", "A \ufffd\ufffd")]


def word_document(body, padding=0):
    parts = {
        "word/document.xml": '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>{' ' * padding}",
        "docProps/core.xml": "<core><title>Notes</title><created>2020-01-02T03:04:05Z</created></core>",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()


@pytest.mark.parametrize("content_type", ["application/msword", "application/octet-stream"])
def test_a_word_document_keeps_its_structure(content_type):
    heading = '<w:p><w:pPr><w:pStyle w:val="Heading2"/></w:pPr><w:r><w:t>编译原理</w:t></w:r></w:p>'
    cells = "".join(f"<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>" for text in ("Lexer", "a &lt; b"))
    page = read(word_document(f"{heading}<w:tbl><w:tr>{cells}</w:tr></w:tbl>"), content_type)
    assert (page.title, page.published, page.text) == ("Notes", "2020-01-02", "编译原理\nLexer | a < b")
    assert page.markdown.startswith("## 编译原理\n\n|")


def test_a_broken_or_huge_word_document_is_refused():
    for body in (word_document("<w:p>"), word_document("")[:-30]):
        with pytest.raises(Unreadable, match="broken Word document"):
            read(body, None)
    with pytest.raises(Unreadable, match="unpacks to more"):
        read(word_document("", padding=MOST_XML_BYTES), None)


@pytest.mark.parametrize("ending", ["</body></html>", "<p>never closed"])
def test_xhtml_is_read_as_xml_if_it_is_well_formed(ending):
    script = '<script src="a.js"/>' if "html" in ending else ""
    page = read(
        f"""<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd">
        <html xmlns="http://www.w3.org/1999/xhtml"><head><title>Notes</title>{script}</head>
        <body><p>Caf&eacute;<br/>on <a href="/b">compilers</a></p>{ending}""",
        "application/xhtml+xml",
    )
    assert page.text.startswith("Café\non compilers")
    assert urls(page) == ["http://example.org/b"]
