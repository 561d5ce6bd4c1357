"""What is main text, and what is left out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.parse.document import REST
from tests.parse.pages import ARTICLE, SENTENCES, fields, read

BAR = "[ <a href=/>Home</a> ] [ <a href=/up>Up</a> ] [ <a href=/next>Next</a> ]<br>"
LIST = "<ul>" + "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Sport", "Music", "Cars")) + "</ul>"


def lines(html):
    return read(html).text.split("\n")


def test_headings_lists_and_loose_text_are_kept():
    html = f"<h1>Compilers</h1>Taught by <a href=/ada>Ada</a>{ARTICLE}<h2>Topics</h2><ul><li>Parsing<li>Linking</ul>"
    assert lines(html) == ["Compilers", "Taught by Ada", *SENTENCES, "Topics", "Parsing", "Linking"]


@pytest.mark.parametrize(
    "layout",
    [
        f"{BAR}{ARTICLE}{BAR}",
        f"{ARTICLE}<h2>See also</h2>{LIST}",
        f"<table><tr><td>{LIST}<td>{ARTICLE}</table>",
        f"<header>The site</header><nav>Menu</nav>{ARTICLE}<aside>Advert<nav>More</nav></aside><footer>Mine</footer>",
        f"Welcome<main>{ARTICLE}<aside>Advert</aside></main>Goodbye",
        f"<main>Latest<article>{ARTICLE}</article>Comments</main>",
        f"<nav>Left open<main>{ARTICLE}</main>",
        f"{ARTICLE}<a href=/a><p>One<p>Two<p>Three</a>",
    ],
    ids=["bar", "list", "table", "landmarks", "main", "article", "unclosed", "blocks in a link"],
)
def test_menus_and_landmarks_are_left_out(layout):
    assert lines(layout) == SENTENCES


def test_what_is_left_out_still_counts_a_little():
    assert fields(read(f"{ARTICLE}{LIST}"))[REST] == "sport | music | car"


def test_an_articles_own_header_is_kept():
    assert lines(f"<header>The site</header><article><header>Compilers</header>{ARTICLE}") == ["Compilers", *SENTENCES]


def test_the_headers_of_listed_articles_are_kept():
    posts = "".join(f"<li><article><header>{title}</header>{ARTICLE}</article>" for title in ("One", "Two"))
    assert lines(f"<header>The site</header><ul>{posts}</ul>") == ["One", *SENTENCES, "Two", *SENTENCES]


def test_a_header_left_open_does_not_take_the_page_with_it():
    assert lines(f"{ARTICLE}<header><nav>Menu</nav>{ARTICLE * 2}") == SENTENCES * 3


@pytest.mark.parametrize("sentence", ["[Lisp] is a [language] by [McCarthy].", "[北京]是[中国]的[首都]。"])
def test_a_sentence_full_of_links_is_no_menu(sentence):
    linked = sentence.replace("[", "<a href=/x>").replace("]", "</a>")
    assert lines(f"{ARTICLE}<p>{linked}</p>{BAR}") == [*SENTENCES, sentence.replace("[", "").replace("]", "")]


def test_accents_are_composed():
    for page in (read("<title>Un cafe\u0301</title><p>Un cafe\u0301"), read("Un cafe\u0301", "text/plain")):
        assert page.title == page.text == "Un caf\u00e9"


@pytest.mark.parametrize("tag", ["applet", "audio", "canvas", "object", "video"])
def test_what_stands_in_for_a_player_is_left_out(tag):
    assert lines(f"{ARTICLE}<{tag}>Your browser cannot show this.</{tag}>") == SENTENCES


def test_a_frame_with_little_in_it_is_no_frame():
    assert lines(f"<article>A teaser</article>{ARTICLE}") == ["A teaser", *SENTENCES]


def test_links_with_long_titles_are_a_catalogue():
    assert lines("".join(f"<p><a href=/{n}>{text}</a>" for n, text in enumerate(SENTENCES))) == SENTENCES


def test_a_page_of_menus_keeps_them():
    assert lines(f"<h1>Index</h1>{LIST}") == ["Index", "Sport", "Music", "Cars"]


@pytest.mark.parametrize(
    "part", ["<div class=sidebar>Advert</div>", "<p class=share>Advert", "<noscript>Advert</noscript>"]
)
def test_what_is_named_as_boilerplate_is_left_out(part):
    assert lines(ARTICLE + part) == SENTENCES


_TAGS = ["a href=/x", "main", "article", "nav", "header", "h2", "pre", "p", "table", "td", "li", "br"]
_PIECES = [f"<{tag}>" for tag in _TAGS] + [f"</{tag.split()[0]}>" for tag in _TAGS] + ["\n", "word ", *SENTENCES]


@given(st.lists(st.sampled_from(_PIECES), max_size=40))
def test_the_text_is_some_of_the_pages_own_in_order(pieces):
    written = iter("".join(piece for piece in pieces if piece[0] != "<"))
    text = read("<body>" + "".join(pieces)).text
    assert "\0" not in text
    if "<table>" not in pieces:  # a browser moves stray text out of a table
        assert all(letter in written for letter in "".join(text.split()))


def in_boxes(form, between=""):
    return "".join(between.format(n) + form.format(sentence) for n, sentence in enumerate(SENTENCES))


@pytest.mark.parametrize(
    "layout",
    [
        in_boxes("<div class=row><div class=text><p>{}</div></div>") + "<div class=row><div class=ad>Buy</div></div>",
        f"<aside class=share><div class=entry-content>{ARTICLE}</div>",
        f"<div class=post><div class=words>{ARTICLE}</div><div class=topics>Filed under tools</div></div>",
        f"<article>{ARTICLE}</article><ol class=comment-list>"
        + f"<li class='comment thread-even'><b>Ann</b><div class=comment-body>{'Thanks for this. ' * 40}</div>" * 3,
        f"<div>{ARTICLE}</div><div>"
        + f"<div class=card><h3><a href=/x>The headline of another story</a></h3>{'It goes on. ' * 9}</div>" * 4,
        f"<p>{SENTENCES[0]}<div class=part>{''.join(f'<p>{text}' for text in SENTENCES[1:])}</div><p hidden>Sign in",
    ],
    ids=["blocks", "unclosed aside", "widget", "comments", "teasers", "loose start"],
)
def test_an_article_is_whole_and_alone(layout):
    assert lines(layout) == SENTENCES


@pytest.mark.parametrize(
    "layout",
    [
        in_boxes("<div class=message-body>{}</div><div class=signature>Cheers</div></div>", "<div><b>user{}</b>"),
        "<div id=postlist>" + in_boxes("<td class=t_f id=post1>{}</table>", "<table><td><p>user{}<p>1<p>2<p>3"),
        f"<div class=topic><div class=post-content>{SENTENCES[0]}</div><div id=comments>"
        + "".join(f"<div class=comment><b>Ann</b><div class=comment-body>{text}</div></div>" for text in SENTENCES[1:]),
    ],
    ids=["messages", "tables", "replies as comments"],
)  # fmt: skip
def test_a_thread_has_its_title_and_every_post(layout):
    assert lines(f"<h1>Compilers</h1>{layout}") == ["Compilers", *SENTENCES]


def test_answers_keep_their_questions():
    page = in_boxes("<div class=answer>{}</div></div>", "<div><p>What is step {}?</p>")
    assert lines(page)[2:4] == ["What is step 1?", SENTENCES[1]]


def test_a_manual_keeps_sections_that_are_named_like_boilerplate():
    sections = f"<section id=related-fields><h2>Related fields</h2><p>Short.</section><section><h2>See also</h2>{LIST}"
    found = lines(f"<section><h1>Fields</h1>{ARTICLE}{sections}")
    assert found == ["Fields", *SENTENCES, "Related fields", "Short.", "See also", "Sport", "Music", "Cars"]


def test_a_sidebar_and_the_sites_name_stay_out_of_a_short_page():
    around = f"<title>Translations - The Book</title><nav>{LIST}{ARTICLE}</nav><div><h1>The Book</h1></div>"
    assert lines(f"{around}<main><h2>Translations</h2><p>There are some.</main>") == ["Translations", "There are some."]


def test_a_page_with_only_a_sidebar_and_a_footer_has_no_main_text():
    assert read(f"<nav>{LIST}</nav><main><img src=a.png></main><footer>Copyright</footer>").text == ""


def test_posts_that_are_only_in_noscript_are_read():
    assert lines(f"<h1>Forum</h1><noscript>{ARTICLE}</noscript>")[-4:] == SENTENCES
