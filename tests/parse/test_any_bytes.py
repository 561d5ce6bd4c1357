import re
from array import array
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from kgcrawl.fetch.urls import url_key
from kgcrawl.parse.document import LINK_FIELDS, PAGE_FIELDS, TEXT
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.text import words
from tests.parse.pages import ARTICLE, read

UNFIT = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
TAGS = """a b base body br code div form frameset h1 iframe li main math noscript p plaintext pre script select svg
table td template textarea title tr ul xmp x:y rss item link urlset url loc feed entry"""
FRAGMENTS = [
    *[form.format(tag) for tag in TAGS.split() for form in ("<{}>", "</{}>", "<{} class='", "<{} href=/")],
    *["<a href=x>", "<a href='?q=软", "<a href=http://xn--", "<a href=%ff%00%", "<img alt='", "'>", ">", "<!--", "]]>"],
    *["<meta http-equiv=refresh content='0;", "<meta name=description content='", "<meta charset=", "gbk>", "utf-16>"],
    *[
        "&#0;",
        "&#1;",
        "&#x85;",
        "&#xd800;",
        "&#xffff;",
        "\0[",
        "\0]",
        "ͺ",
        "ﷺ",
        "㈠",
        "軟體",
        " ",
        "\n",
        "http://",
        ARTICLE,
    ],
]
PIECES = st.one_of(
    st.sampled_from(FRAGMENTS).map(str.encode), st.text(max_size=9).map(str.encode), st.binary(max_size=9)
)
STARTS = st.sampled_from(
    [b"", b"", ARTICLE.encode(), b"<rss><item>", b"<urlset>", b"%PDF-", b"\xff\xfe", b"\x1f\x8b\x08"]
)
TYPES = st.sampled_from(
    ["text/html", "text/html; charset=utf-8", "text/html; charset=big5", "text/plain", "text/xml", None]
)


def assert_valid(page):
    assert not UNFIT.search((page.text + page.markdown).replace("\t", "") + page.words)
    assert all(0 <= start < end <= len(page.text) for start, end, _ in page.passages)
    assert sum(array("I", page.blocks)[1::3]) == page.sizes[TEXT]
    for line in (page.title, page.description, *[link.anchor for link in page.links]):
        assert not UNFIT.search(line)
        assert line == " ".join(line.split())
    assert re.fullmatch("([a-z]{2,3})?", page.language)
    assert len(page.sizes) == PAGE_FIELDS + LINK_FIELDS * len(page.links)
    assert page.words == " ".join(page.words.split())
    assert sum(page.sizes) == len(page.words.split())
    assert len({link.key for link in page.links}) == len(page.links)
    assert all(
        link.url.startswith("http") and link.url.isascii() and link.key == url_key(link.url) for link in page.links
    )


@settings(max_examples=400)
@given(STARTS, st.lists(PIECES, max_size=40), TYPES)
def test_any_bytes_give_a_valid_document_or_a_refusal(start, pieces, content_type):
    with suppress(UnsupportedType, Unreadable):
        assert_valid(read(start + b"".join(pieces), content_type))


@given(st.lists(st.one_of(st.sampled_from([*FRAGMENTS, "C#", "C++", "IT"]), st.text(max_size=5))).map("".join))
def test_remembered_words_are_those_of_the_tokeniser(text):
    assert words.words(text) == [span.word for span in words.spans(text)]
