from dataclasses import replace

import pytest

from kgcrawl.fetch.limits import Limits
from kgcrawl.parse.address_words import address_words
from kgcrawl.parse.document import CONTEXT
from kgcrawl.parse.parser import parse
from kgcrawl.text.words import base_form
from tests.parse.pages import ARTICLE, URL, link_fields, read, response, urls


def test_every_kind_of_link_is_found():
    page = read(
        """<link rel="Alternate" type="application/rss+xml" title=News href=/feed><link rel=stylesheet href=/style>
        <link rel=alternate hreflang=zh href=/zh><a href=a>A</a><map><area href=b alt=B></map><iframe src=c></iframe>
        <noscript><a href=d>D</a></noscript><script>"<a href=script>"</script><!-- <a href=comment> -->"""
    )
    assert {link.url.rpartition("/")[2]: (link.anchor, link.lists_sources) for link in page.links} == {
        "a": ("A", False),
        "b": ("B", False),
        "c": ("", False),
        "d": ("D", False),
        "feed": ("News", True),
        "zh": ("", False),
    }
    assert urls(read("<frameset><frame src=/left><frame src=/right></frameset>")) == [
        "http://example.org/left",
        "http://example.org/right",
    ]


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("../docs/", ["http://example.org/docs/a", "http://example.org/b", "http://example.net/c"]),
        ("https://other.org/x", ["https://other.org/a", "https://other.org/b", "https://example.net/c"]),
        ("http://[x", ["http://example.org/dir/a", "http://example.org/b", "http://example.net/c"]),
    ],
)
def test_links_are_relative_to_the_first_base(base, expected):
    links = "<a href=a>1</a><a href=/b>2</a><a href=//example.net/c>3</a>"
    assert urls(read(f'<base target=_top><base href="{base}"><base href=/second/>{links}')) == expected


def test_good_links_survive_bad_ones_and_are_kept_as_written():
    hrefs = ["http://[x", "javascript:go()", "?/a/=/o/", "mailto:a@b", "#top", "", "page.html#x", " /AC%252FDC/ "]
    page = read("".join(f'<a href="{href}">x</a>' for href in hrefs) + "<a href>x</a><a name=x>x</a>")
    assert urls(page) == ["http://example.org/dir/page.html?/a/=/o/", "http://example.org/AC%252FDC/"]


def test_repeats_are_one_link_that_is_followable_if_any_is():
    page = read(
        """<a href=a rel=nofollow><img alt="A picture"></a><a href=b rel="ugc NoFollow" title=Bee><img></a>
        <a href="a?utm_source=x#y">More</a><a href=a>More</a>"""
    )
    assert [(link.anchor, link.nofollow) for link in page.links] == [("A picture | More", False), ("Bee", True)]


def test_links_that_nest_keep_their_own_anchors():
    page = read("<a href=outer>one<table><tr><td><a href=inner>two</a></table></a><a href=last>three</a>")
    assert [link.anchor for link in page.links] == ["one two", "two", "three"]


def test_links_are_limited():
    page = parse(response("".join(f"<a href={n // 2}>x</a>" for n in range(99))), Limits(links_per_page=7))
    assert urls(page) == [f"http://example.org/dir/{n}" for n in range(7)]


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "nofollow"),
    [
        ("<meta name=ROBOTS content='NoIndex, follow'>", "", True, False),
        ("<meta name=robots content=all><meta name=robots content='noindex nofollow'>", "", True, True),
        ("<meta name=kgcrawl content=nofollow>", "", False, True),
        ("<meta name=robots content=none>", "", True, True),
        ("<meta name=googlebot content=none>", "", False, False),
        ("<meta name=robots content='max-image-preview: none'>", "", False, False),
        ("", "noindex, nofollow", True, True),
        ("", "googlebot: noindex, nofollow", False, False),
        ("", "googlebot: nofollow, KGcrawl: noindex", True, False),
        ("", "unavailable_after: Monday, 25 Jun 2090 15:00:00 PST, nofollow", False, True),
    ],
)
def test_the_pages_wishes_are_read(meta, header, noindex, nofollow):
    page = read(f"{meta}<a href=a>x</a>", headers=[("X-Robots-Tag", header)])
    assert (page.noindex, page.links[0].nofollow) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("content", "redirect", "links"),
    [
        ("0; URL=/next", "http://example.org/next", []),
        ("2.5,'next' ignored", "http://example.org/dir/next", []),
        ("0;url = /next", "http://example.org/next", []),
        ("300; url=/next", None, ["http://example.org/next"]),
        ("0", None, []),
        ("1; url=page.html#again", None, []),
        ("0; url=javascript:go()", None, []),
        ("soon; url=/next", None, []),
    ],
)
def test_only_a_prompt_refresh_to_another_url_is_a_redirect(content, redirect, links):
    page = read(f'<meta http-equiv=Refresh content="{content}">')
    assert (page.redirect, urls(page)) == (redirect, links)


def test_a_refresh_for_browsers_without_scripts_is_ignored():
    assert read("<noscript><meta http-equiv=refresh content='0;url=/no-js'></noscript><p>Text").redirect is None


def test_a_link_has_its_anchor_context_and_address():
    page = read("<p>Elsewhere</p><div>Notes on <a href=/parsing>the <b>parsers</b></a> for students<p>Other</p></div>")
    assert link_fields(page) == ["the parser", "note on | for student", "example | parsing", ""]


def test_context_reaches_sixty_letters_or_twenty_characters_and_cuts_no_word():
    english = link_fields(read("<p>" + "compiler " * 50 + "<a href=a>x</a>" + " debugger" * 50))[CONTEXT]
    assert english.split() == ["compiler"] * 6 + ["|"] + ["debugger"] * 6
    chinese = link_fields(read("<p>" + "软件" * 50 + "<a href=a>x</a>" + "硬件" * 50))[CONTEXT]
    assert chinese.split() == ["软件"] * 10 + ["|"] + ["硬件"] * 10


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://www.music.com.cn:8443/JazzGuitars/cs101_notes.html", "music | jazz guitar | cs 101 note"),
        ("http://127.0.0.1:8480/wiki/%C3%89cole", "wiki | école"),
        ("http://[::1]/XMLParser.php?topic=rail+transport&p=2", "xml parser | topic rail transport | p 2"),
        ("http://xn--48s290a.example/%E8%BD%AF%E4%BB%B6", "学校 | 软件"),
        ("http://www2.example.org/", "example"),
    ],
)
def test_an_address_spells_words(url, words):
    assert " ".join(map(base_form, address_words(url).split())) == words


def test_the_next_page_and_the_plain_addresses_in_scripts_are_links():
    page = read(
        """<link rel=next href=?page=2><link rel=prev href=?page=0><p>Pick one of the pages that follow below.
        <div onclick="window.location.href = '/card'">Card</div><a href="javascript:window.open('/popup')">Popup</a>
        <select><option value=/chosen>Chosen<option value=b.html>B<option value=17>Size<option value=n/a>None</select>
        <b onclick="location = '/item/' + id">Made</b><b onclick="if (confirm('OK?')) location='/delete'">Delete</b>"""
    )
    assert {link.url.removeprefix("http://example.org"): link.anchor for link in page.links} == {
        "/popup": "Popup",
        "/dir/page.html?page=2": "",
        "/chosen": "Chosen",
        "/dir/b.html": "B",
        "/card": "Card",
    }


@pytest.mark.parametrize(
    ("html", "redirects", "is_link"),
    [
        ("<script>location.replace('/en/')</script>", True, True),
        ("<script>setTimeout(function () { top.location = '/en/' }, 500)</script>You are being sent on.", True, True),
        ("<script>if (chinese) location.href = '/zh/'; else location.href = '/en/'</script>", False, True),
        (f"<script>{'start();' * 99} function failed() {{ location.href = '/en/' }}</script>", False, True),
        (f"<script>if (mobile) location.href = '/en/'</script>{ARTICLE * 3}", False, False),
    ],
    ids=["at once", "soon", "a choice", "an app", "an article"],
)
def test_a_page_that_is_only_a_script_leads_on(html, redirects, is_link):
    page, target = read(html), "http://example.org/en/"
    assert (page.redirect == target, target in urls(page)) == (redirects, is_link)


def test_routes_are_pages_only_on_a_rendered_page():
    page = response("<a href=#/guide>Guide</a><a href=#top>Top</a>")
    assert (urls(parse(page)), urls(parse(replace(page, rendered=True)))) == ([], [f"{URL}#/guide"])


@pytest.mark.parametrize(("meta", "header"), [("<meta name=CorpusBot content=none>", ""), ("", "corpusbot: none")])
def test_robots_tags_can_address_the_users_own_agent(meta, header):
    page = response(f"{meta}<a href=a>x</a>", headers=[("X-Robots-Tag", header)])
    assert [parse(page, user_agent=agent).noindex for agent in ("CorpusBot/1.0", "other/1.0", None)] == [
        True,
        False,
        False,
    ]


def test_the_canonical_url_is_named_by_a_tag_or_a_header():
    assert read("<link rel=Canonical href=../story>").canonical == "http://example.org/story"
    header = ("Link", '</style>; rel=preload, </paper>; rel="canonical"')
    assert read("Text", "text/plain", headers=[header]).canonical == "http://example.org/paper"
    assert read("<link rel=canonical href=javascript:x>").canonical is None
