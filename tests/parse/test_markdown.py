"""The Markdown of a page, checked by a real Markdown parser."""

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.parse.pages import read

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CODE = "def main():\n\tif x:\n\n        return '```'"


def shown(markdown):
    return lxml.html.fromstring(f"<div>{RENDERER.render(markdown)}</div>")


def squeezed(text):
    return "".join(text.replace("|", "").split())


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Use<a class=headerlink href=#use>¶</a></h2><p>Text", "## Use\n\nText"),
        ("<h2><a href=#use>Use</a><span class=mw-editsection>[<a href=?edit>edit</a>]</span></h2>x", "## Use\n\nx"),
        ("<a href='/b(1)#top'>the <b>next</b></a> one", "[the **next**](http://example.org/b%281%29#top) one"),
        ("<code><a href=/f>f_(*a)</a></code> <em>first</em>.", "[`f_(*a)`](http://example.org/f) *first*."),
        ("<p>Run <a href='javascript:go()'>this</a> now.", "Run this now."),
        ("<p>one<br>two", "one  \ntwo"),
        ("<ol start=3><li>a<ul><li>b<li>c</ul><li>d</ol>", "3. a\n   - b\n   - c\n4. d"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<dl><dt>Lexer<dd>Cuts text.</dl>", "**Lexer**\n\nCuts text."),
        ("<pre><code class=language-rust>fn a() {\n    b\n}</code></pre>", "```rust\nfn a() {\n    b\n}\n```"),
        ("<pre><span class=linenos>1</span>a<br><div>  b</div><div>c</div></pre>", "```\na\n  b\nc\n```"),
        ("<p>So <math alttext='x^2'><mi>x</mi></math> grows", "So $x^2$ grows"),
        ("<p># 1. <i>snake_case</i> &lt;b&gt; *", "\\# 1. *snake_case* \\<b> \\*"),
        (
            "<table><tr><th>a<th colspan=2>b<tr><td rowspan=2>c|d<td><p>e<p>f<td><tr><td>g<td>h</table>",
            "| a | b |  |\n| --- | --- | --- |\n| c\\|d | e f |  |\n|  | g | h |",
        ),
    ],
    ids=lambda value: value[:25],
)  # fmt: skip
def test_structure_is_written_as_markdown(html, markdown):
    assert read(html).markdown == markdown


def test_code_is_kept_as_written_even_in_a_list():
    page = read(f"<ul><li>Write:<pre><span>{CODE}</span></pre></ul>")
    assert page.text == f"Write:\n{CODE}"
    assert shown(page.markdown).find(".//li/pre/code").text == f"{CODE}\n"


def test_a_table_that_lays_out_the_page_is_no_table():
    assert read("<table><tr><td><h2>Left</h2>text<td>right</table>").markdown == "## Left\n\ntext\n\nright"


_TAGS = [
    "a href=/x",
    "b",
    "i",
    "code",
    "p",
    "h2",
    "pre",
    "ul",
    "ol",
    "li",
    "dt",
    "blockquote",
    "table",
    "tr",
    "td",
    "th",
]
_SIGNS = [*"*_`#>-+=|~[]()!\\&:.中 \n", "1. ", "```", "---", "&lt;b&gt;", "&amp;amp;", "word", "<br>", "&#1;"]
_PIECES = [f"<{tag}>" for tag in _TAGS] + [f"</{tag.split()[0]}>" for tag in _TAGS] + _SIGNS


@settings(max_examples=150)
@given(st.lists(st.sampled_from(_PIECES), max_size=25))
def test_the_markdown_shows_the_text_and_nothing_else(pieces):
    page = read("<body>" + "".join(pieces))
    assert squeezed(shown(page.markdown).text_content()) == squeezed(page.text)


@given(st.lists(st.sampled_from(_SIGNS), max_size=25))
def test_plain_text_stays_text(pieces):
    page = read("Note\n" + "".join(pieces), "text/plain")
    assert squeezed(shown(page.markdown).text_content()) == squeezed(page.text)
