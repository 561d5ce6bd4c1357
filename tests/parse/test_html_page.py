import json

import pytest
import trafilatura

from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.document import REST, SUMMARY, TEXT, TITLE
from kgcrawl.parse.extraction import Unreadable
from kgcrawl.parse.fields import REST_LENGTH, TEXT_LENGTH
from tests.parse.pages import ARTICLE, SENTENCES, fields, read, urls

MENU = (
    "<ul>" + "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Sport", "Music", "Cars", "Food", "Art")) + "</ul>"
)
ADVERT = (
    "<p>Subscribe to our weekly letter today, and you will never again miss a single one of our special offers.</p>"
)
LAYOUTS = {
    "article": f"<div>{MENU}</div><article><h1>Compilers</h1>{ARTICLE}</article><footer>Copyright</footer>",
    "classes": f"<div class=sidebar-2>{ADVERT}</div><div class=post>{ARTICLE}<div id=share7>{ADVERT}</div></div>",
    "content inside boilerplate": f"<div class=has-sidebar><div id=content>{ARTICLE}</div>{ADVERT}</div>",
    "all boilerplate": f"<div class=widget>{ARTICLE}</div>",
    "no container": f"{MENU}<div style='display:none'>{ADVERT}</div>{ARTICLE}",
    "table": f"<table><tr><td>{SENTENCES[0]}<td>{SENTENCES[1]}<tr><td>{SENTENCES[2]}<td>{SENTENCES[3]}</table>",
    "loose text": "<div>" + "<br>".join(SENTENCES) + "</div>",
    "linked prose": f"<main>{ARTICLE.replace('the ', '<a href=/the>the</a> ')}</main>",
    "listing": "<main><div>"
    + "".join(f"<p><a href=/{n}>{n} {SENTENCES[0][:60]}</a></p>" for n in range(8))
    + "</div></main>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_main_text_is_trafilaturas(layout):
    html = f"<html><head><title>T</title></head><body class=themed>{LAYOUTS[layout]}</body></html>"
    expected = [word for word in trafilatura.extract(html, fast=True).split() if word.strip("|-")]
    assert read(html).text.replace("|", "").split() == expected


def test_words_come_field_by_field():
    head = """<title>Compilers</title><meta name=description content="About parsers"><meta name=keywords content="a,b">
    <meta property="article:published_time" content="2019/3/7 10:00">"""
    page = read(head + LAYOUTS["article"])
    assert (page.title, page.description, page.published) == ("Compilers", "About parsers", "2019-03-07")
    assert page.text.split("\n") == ["Compilers", *SENTENCES]
    found = fields(page)
    assert found[TITLE] == "compiler"
    assert found[SUMMARY] == "about parser | a | b | compiler"
    assert found[TEXT].startswith("compiler | a compiler translate a program")
    assert found[REST] == "sport | music | car | food | art | copyright"


def test_nothing_is_remembered_from_one_page_to_the_next():
    first = read(LAYOUTS["classes"])
    assert all(read(LAYOUTS["classes"]) == first for _ in range(5))


@pytest.mark.parametrize("frame", ["<article>", "<article class=post>"])
def test_lines_of_the_source_count_only_where_preformatted(frame):
    page = read(f"{frame}{ARTICLE.replace(', ', ',' + chr(10))}<pre>first line\nsecond line</pre></article>")
    assert page.text.split("\n") == [*SENTENCES, "first line", "second line"]


def test_without_main_text_the_text_is_what_is_visible_outside_menus():
    page = read(
        "<style>p {}</style><nav>Ho<b>me</b></nav><table><tr><td>a<td>b</table><svg><title>Icon</title></svg>c<br>d"
    )
    assert (page.title, page.text, fields(page)[REST]) == ("", "a | b\nc\nd", "home")


def test_a_page_without_a_title_takes_its_heading():
    assert read("<title> </title><h1>Compilers</h1>").title == "Compilers"


def test_the_words_of_a_huge_page_are_capped_but_not_its_text():
    menu = "".join(f"<li><a href=/{n}>menu entry {n}</a>" for n in range(1000))
    page = read(f"<nav><ul>{menu}</ul></nav><article>" + "".join(f"<p>{n} {SENTENCES[0] * 20}" for n in range(200)))
    assert len(page.text) > 2 * TEXT_LENGTH
    assert 0.9 * TEXT_LENGTH < len(fields(page)[TEXT]) < 1.1 * TEXT_LENGTH
    assert REST_LENGTH <= len(fields(page)[REST]) < 1.2 * REST_LENGTH


@pytest.mark.parametrize(
    ("html", "needed"),
    [
        ("<title>App</title><div id=x></div><script src=app.js></script>", True),
        ("<noscript>You need to enable JavaScript to run this app.</noscript><script src=app.js></script>", True),
        ("<header>The shop for all of your everyday needs</header><div id=root></div><script src=a></script>", True),
        ("<div id=root></div>", False),
        (f"<div id=root></div><script src=a></script>{ARTICLE}", False),
        ("<p>A short note, but all that there is to say.<script src=counter.js></script>", False),
        (f"{MENU}<script src=counter.js></script>", False),
        ("<script src=counter.js></script><frameset><frame src=a></frameset>", False),
        ("<meta http-equiv=refresh content='0;url=/next'><script>go()</script>", False),
    ],
)
def test_a_shell_needs_javascript(html, needed):
    assert (read(html).junk is Reason.NEEDS_JAVASCRIPT) == needed


def test_a_shell_that_carries_its_article_as_data_is_read():
    data = json.dumps({"@type": "Article", "articleBody": " ".join(SENTENCES), "datePublished": "2020-01-02T03:04"})
    page = read(f'<script type="application/ld+json">{data}</script><div id=root></div><script src=a></script>')
    assert (page.text, page.published, page.junk) == (" ".join(SENTENCES), "2020-01-02", None)


@pytest.mark.parametrize("opening", ["<div>" * 1500, "<font>" * 10_000, "<blockquote><me@example.org>x"], ids=len)
def test_nothing_is_lost_from_markup_that_trafilatura_cannot_take(opening):
    page = read(f"{ARTICLE}{opening}The very end <a href=/end>here</a>")
    assert page.text.startswith(SENTENCES[0])
    assert page.text.endswith("The very end here")
    assert urls(page) == ["http://example.org/end"]


@pytest.mark.parametrize(
    "html",
    [
        "<div>" * 500_000,
        "<UL><li></x>" * 50_000,
        "<b id=1>" * 500_000,
        "<p " + " ".join(f"a{n}=1" for n in range(99_999)),
    ],
    ids=len,
)
def test_markup_that_takes_a_parser_quadratic_time_is_refused(html):
    with pytest.raises(Unreadable, match=r"too deep|attributes"):
        read(html)


def test_a_long_sloppy_page_is_not_taken_for_a_deep_one():
    assert "row 4999" in read("<table>" + "".join(f"<tr><td><font><p>row {n}<br>" for n in range(5000))).text


LISTING = "# read the whole file and return the number of lines\nwith open(path) as file:\n    print(len(file))\n" * 20


@pytest.mark.parametrize(
    ("body", "content_type", "language"),
    [
        (
            f"<h1>Python 入门</h1><p>下面的程序读取文件，并输出行数。<pre><code>{LISTING}</code></pre>",
            "text/html",
            "zh",
        ),
        (f"# Python 入门\n下面的程序读取文件，并输出行数。\n```\n{LISTING}```", "text/markdown", "zh"),
        (f"<p>Das folgende Programm liest eine Datei und zählt ihre Zeilen.<pre>{LISTING}</pre>", "text/html", "de"),
        (f"<p>Previous message by thread<pre>{'编译器把程序翻译成另一种语言。' * 20}</pre>", "text/html", "zh"),
    ],
    ids=["tutorial", "markdown", "german", "mail archive"],
)
def test_code_does_not_decide_the_language(body, content_type, language):
    assert read(body, f"{content_type}; charset=utf-8").language == language
