"""Raised text, formulas, icons and the line numbers of code."""

import pytest
from markdown_it import MarkdownIt

from tests.parse.pages import ARTICLE, SENTENCES, read

TEX = r"\sum_{i} x_{i}^{*}[k]"
STYLED = rf"{{\displaystyle {TEX}}}"
MATHML = f"<math alttext='{STYLED}'><mi>x</mi><annotation encoding=application/x-tex>{STYLED}</annotation></math>"
PICTURE = f"<img class=mwe-math-fallback-image-inline aria-hidden=true alt='{STYLED}'>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> or 10<sup>−3</sup> m<sup>2</sup>", "10^6 or 10^−3 m^2"),
        ("2<sup><i>n</i>+1</sup> and <i>x</i><sup>k</sup>", "2^(n+1) and x^k"),
        ("in 2019<sup><a href=#fn1>1</a></sup> it", "in 2019[1] it"),
        ("in 2019<a href=#fn1><sup>1</sup></a> it", "in 2019[1] it"),
        ("in 2019<sup class=reference><a href=#n>[1]</a></sup>", "in 2019[1]"),
        ("It was 3.<sup>12</sup> So", "It was 3.[12] So"),
        ("1<sup>1</sup>/<sub>2</sub> cups, 101<sub>2</sub>", "1 1/2 cups, 101_2"),
        ("1<sup>st</sup> Acme<sup>®</sup> H<sub>2</sub>O Ca<sup>2+</sup> <sup>14</sup>C", "1st Acme® H2O Ca2+ 14C"),
    ],
    ids=lambda value: value[:20],
)
def test_raised_text_does_not_change_a_number(html, text):
    assert read(f"<meta charset=utf-8><p>{html}").text == text


@pytest.mark.parametrize(
    "formula",
    [
        "<span class=mwe-math-element>"
        f"<span class=mwe-math-mathml-a11y style='display: none;'>{MATHML}</span>{PICTURE}</span>",
        PICTURE,
        f"<span class=katex><span class=katex-mathml>{MATHML}</span><span class=katex-html>x</span></span>",
        rf"<span class='math notranslate'>\({TEX}\)</span>",
        f"<script type=math/tex>{TEX}</script>",
    ],
    ids=["wikipedia", "picture", "katex", "sphinx", "mathjax"],
)
def test_a_formula_is_its_tex(formula):
    page = read(f"<p>So {formula} grows *")
    assert (page.text, page.markdown) == (f"So ${TEX}$ grows *", rf"So ${TEX}$ grows \*")


@pytest.mark.parametrize(
    "formula",
    [
        f"<div class=mwe-math-mathml-display style='display: none;'>{MATHML}</div>{PICTURE}",
        f"<div class='math notranslate'>\n\\[{TEX}\\]</div>",
    ],
    ids=["wikipedia", "sphinx"],
)
def test_a_formula_may_have_a_line_of_its_own(formula):
    assert read(ARTICLE + formula + ARTICLE).markdown.split("\n\n") == [*SENTENCES, f"${TEX}$", *SENTENCES]


def test_a_formula_never_becomes_a_tag_or_a_link():
    markdown = read("<p><math alttext='a<b>c [d](e) `'></math> <code>&lt;b></code>").markdown
    assert MarkdownIt().renderInline(markdown) == "$a&lt; b&gt;c [d] (e) ‘$ <code>&lt;b&gt;</code>"


@pytest.mark.parametrize(
    "icon",
    [
        "<i class=material-icons>check_circle</i>",
        "<span class='material-symbols-outlined big'>check_circle</span>",
        "<span class=icon aria-hidden=true>check_circle</span>",
        "<mat-icon>check_circle</mat-icon>",
    ],
)
def test_the_name_of_an_icon_is_no_text(icon):
    assert read(f"<p>{icon} It works").markdown == "It works"


@pytest.mark.parametrize(
    "listing",
    [
        "<table><tr><td class=linenos><div class=linenodiv><pre>1\n2</pre></div><td class=code>"
        "<pre>a = 1\n2 + a</pre></table>",
        "<table><tr><td class=gutter><pre><span>1</span><br><span>2</span></pre><td><pre>a = 1<br>2 + a</pre></table>",
        "<table><tr><td class=lntd><pre><span class=lnt>1\n</span><span class=lnt>2\n</span></pre><td>"
        "<pre>a = 1\n2 + a</pre></table>",
        "<pre><code><table><tr><td class='rouge-gutter gl'><pre class=lineno>1\n2\n</pre><td>"
        "<pre>a = 1\n2 + a</pre></table></code></pre>",
        "<pre><span class=ln>1</span>a = 1\n<span class=ln>2</span>2 + a</pre>",
        "<pre><span class=linenumber style=color:red>1</span>a = 1\n<span class=line-number>2</span>2 + a</pre>",
        "<pre><code>a = 1\n2 + a</code><ul class=pre-numbering><li>1<li>2</ul></pre>",
        "<div class=line-numbers-mode><pre class=line-numbers>a = 1\n2 + a</pre><div class=line-numbers>"
        "<span>1</span><br><span>2</span></div></div>",
    ],
    ids=["pygments", "hexo", "chroma table", "rouge", "chroma", "react", "csdn", "vuepress"],
)
def test_line_numbers_are_no_part_of_code(listing):
    assert read(ARTICLE + listing + ARTICLE).text.split("\n") == [*SENTENCES, "a = 1", "2 + a", *SENTENCES]


def test_other_numbers_are_kept_whatever_their_names():
    assert (
        read("<p>Call <span class=hotline-number>110</span>, step <span class=step-num>2</span>").text
        == "Call 110, step 2"
    )
