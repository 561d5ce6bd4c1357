"""Articles that look like something else: a thread, a list of teasers, a menu or a row of widgets."""

import pytest

from tests.parse.pages import ARTICLE, SENTENCES, read

SITE = "<title>{0} - Ada's notes</title><nav><a href=/>Home</a></nav>{1}<footer>Copyright</footer>"
REMARK = "Thanks for this, it cleared up a lot that my course left out, and I have sent it to all of my friends. " * 3
BLOG = '<script type="application/ld+json">{"@type": "BlogPosting"}</script>'
INGREDIENTS = ["200 g flour", "2 eggs", "300 ml milk"]
STEPS = ["Whisk everything together.", "Rest it for an hour.", "Fry in a hot pan."]
TOOLS = [f"The {name} compiler collection" for name in ("first", "second", "third", "fourth")]


def lines(body, title="Compilers"):
    return read(SITE.format(title, body)).text.split("\n")


def replies(outer, inner):
    return "".join(f"<div class={outer}><b>Reader {n}</b><div class={inner}><p>{REMARK}</div></div>" for n in range(4))


def items(texts, form="<li>{}"):
    return "".join(map(form.format, texts))


@pytest.mark.parametrize(
    "layout",
    [
        "<article><h1>Compilers</h1>{}</article><div id=comments>" + replies("comment", "comment-message"),
        "<article><h1>Compilers</h1>{}</article><section><h2>4 responses</h2>" + replies("reply", "reply-body"),
        "<article><h1>Compilers</h1>{}</article><section id=discussion>" + replies("post", "post-text"),
        "<main class=posts><h1>Compilers</h1><div>{}</div><div class=comments>" + replies("comment", "comment-body"),
        "<article class='post topic-code'><h1>Compilers</h1>{}<h2>Comments</h2>" + replies("item", "post-comment"),
        "<div><h1>Compilers</h1>{}</div><div>"
        + replies("reply", "reply-body")
        + BLOG.replace("{", "{{").replace("}", "}}"),
    ],
    ids=range(6),
)
def test_comments_do_not_make_a_thread_of_a_blog_post(layout):
    assert lines(layout.format(ARTICLE)) == ["Compilers", *SENTENCES]


def test_a_short_blog_post_is_not_its_comments():
    page = (
        f"<article><h1>Compilers</h1><p>{SENTENCES[0]}</article><div id=comments>{replies('comment', 'comment-body')}"
    )
    assert lines(page) == ["Compilers", SENTENCES[0]]


def test_a_long_first_post_does_not_make_an_article_of_a_thread():
    page = f"<h1>Compilers</h1><div class=opening>{ARTICLE}</div><div>{replies('cell', 'reply-content')}</div>"
    assert lines(page).count(REMARK.strip()) == 4


@pytest.mark.parametrize(
    "layout",
    [
        "<article><h1>Compilers</h1><div class=intro>{}</div><div class=recipe>{}</div>"
        "<div class=tags>Sweet</div></article>",
        "<div class=page><div class=top><h1>Compilers</h1></div><div class=wrap>"
        "<div class=story>{}</div>{}</div></div>",
        "<main><h1>Compilers</h1><div class=entry-content>{}</div>{}</main>",
    ],
    ids=range(3),
)
def test_a_recipe_keeps_the_lists_after_its_last_paragraph(layout):
    lists = (
        f"<section class=ingredients><h2>Ingredients</h2><ul>{items(INGREDIENTS)}</ul></section>"
        f"<div class=method><h2>Method</h2><ol>{items(STEPS, '<li><div class=step>{}</div>')}</ol></div>"
    )
    expected = ["Compilers", *SENTENCES, "Ingredients", *INGREDIENTS, "Method", *STEPS]
    assert lines(layout.format(ARTICLE, lists)) == expected


def cards(host="", remarks=SENTENCES):
    return "".join(
        f"<div class=pick><h2><a href={host.format(n)}/{n}>{tool}</a></h2><p>{remark}</p></div>"
        for n, (tool, remark) in enumerate(zip(TOOLS, remarks, strict=True))
    )


@pytest.mark.parametrize(
    ("title", "frame", "host"),
    [
        ("The best compilers", "main", ""),
        ("4 compilers", "div", ""),
        ("Tools", "article", ""),
        ("Tools", "div", "http://t{}.org"),
    ],
)
def test_a_round_up_keeps_its_items(title, frame, host):
    found = lines(f"<{frame}><h1>{title}</h1><p>{REMARK}</p>{cards(host)}</{frame}>", title)
    assert found == [title, REMARK.strip(), *[text for pair in zip(TOOLS, SENTENCES, strict=True) for text in pair]]


@pytest.mark.parametrize(
    "teasers",
    [f"<div><h2>You may also like</h2>{cards()}</div>", cards(remarks=[f"{text[:80]}…" for text in SENTENCES])],
    ids=["labelled", "cut short"],
)
def test_teasers_under_a_round_ups_title_are_still_teasers(teasers):
    title = "The best compilers"
    assert lines(f"<article><h1>{title}</h1>{ARTICLE}{teasers}</article>", title) == [title, *SENTENCES]


@pytest.mark.parametrize("top", ["<tr><th>Language<th>Designer", "<tr><td><b>Language</b><td><b>Designer</b>"])
def test_a_table_of_data_keeps_its_rows_of_links(top):
    rows = [("Lisp", "John McCarthy"), ("Pascal", "Niklaus Wirth"), ("Python", "Guido van Rossum")]
    table = "".join(f"<tr><td><a href=/l>{language}</a><td><a href=/d>{name}</a>" for language, name in rows)
    found = lines(f"<article>{ARTICLE}<div class=scroll><table>{top}{table}</table></div></article>")
    assert found == [*SENTENCES, "Language | Designer", *map(" | ".join, rows)]


def test_a_table_of_links_without_labels_is_a_menu():
    bar = (
        "<table><tr><th colspan=3>Guide<tr><td><a href=/p>Prev</a><th><a href=/u>Up</a><td><a href=/n>Next</a></table>"
    )
    assert lines(f"<div class=bar>{bar}</div><div>{ARTICLE}</div>") == SENTENCES


@pytest.mark.parametrize(("tag", "inline"), [("div", "a"), ("aside", "span")])
def test_ingredients_may_be_links_or_stand_aside(tag, inline):
    amounts = [("200 g", "plain flour"), ("2", "large eggs"), ("300 ml", "whole milk")]
    listed = items([f"{amount} <{inline} href=/x>{name}</{inline}>" for amount, name in amounts])
    card = f"<div class=recipe><{tag}><h2>Ingredients</h2><ul>{listed}</ul></{tag}></div>"
    found = lines(f"<main><h1>Compilers</h1><div class=prose>{ARTICLE}</div>{card}</main>")
    assert found[5:] == ["Ingredients", *map(" ".join, amounts)]
