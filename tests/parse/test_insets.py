"""Content that is closed, set aside or streamed."""

import pytest

from tests.parse.pages import ARTICLE, SENTENCES, read

QUESTION = "Can it run on Windows?"
ANSWER = "It can, once you have installed the build tools and put their folder on the path of your shell."
SITE = "<title>Compilers</title><nav><a href=/>Home</a></nav><main>{}</main><footer>Copyright</footer>"


def lines(inset):
    return read(SITE.format(f"<article><h1>Compilers</h1>{ARTICLE}{inset}{ARTICLE}</article>")).text.split("\n")[5:-4]


@pytest.mark.parametrize(
    "panel",
    [
        "<h3><button aria-expanded=false aria-controls=p>{}</button></h3><div id=p hidden><p>{}</div>",
        "<div><button aria-expanded=false aria-controls=p><span>{}</span></button><div id=p hidden><p>{}</div></div>",
        "<div class=accordion><button>{}</button><div class=body style='display:none'><p>{}</div></div>",
        "<h3>{}</h3><div role=tablist><button role=tab>Linux</button></div><div role=tabpanel hidden><p>{}</div>",
        "<h3>{}</h3><div class=tab-pane aria-hidden=true><p>{}</div>",
        "<h3>{}</h3><div role=tabpanel class='pt-2 hidden'><p>{}</div>",
        "<h3>{}</h3><div hidden=until-found><p>{}</div>",
        "<details><summary>{}</summary><p>{}</details>",
    ],
    ids=range(8),
)
def test_a_closed_panel_is_content(panel):
    assert lines(panel.format(QUESTION, ANSWER)) == [QUESTION, ANSWER]


@pytest.mark.parametrize(
    "aside",
    [
        "<aside class='starlight-aside starlight-aside--caution'><div class=starlight-aside__content>"
        "<p>{}</div></aside>",
        "<aside class='callout warning'>{}</aside>",
        "<aside role=note><p>{}</aside>",
        "<aside aria-label=Tip><p>{}</aside>",
    ],
    ids=range(4),
)
def test_a_note_in_an_aside_is_content(aside):
    assert lines(aside.format(ANSWER)) == [ANSWER]


def test_an_aside_may_be_a_note_by_its_first_word():
    assert lines(f"<aside><b>Warning:</b> {ANSWER}</aside>") == [f"Warning: {ANSWER}"]


@pytest.mark.parametrize(
    "part",
    [
        "<div class=thanks hidden><p>{}</div>",
        "<button aria-controls=m aria-expanded=false>Menu</button><div id=m hidden><p>{}</div>",
        "<div role=dialog hidden><div role=tabpanel hidden><p>{}</div></div>",
        "<aside class=author-info><p>{}</aside>",
    ],
    ids=range(4),
)
def test_other_hidden_parts_and_asides_stay_out(part):
    assert lines(part.format(ANSWER)) == []


def test_streamed_parts_take_the_place_of_their_stand_ins():
    waiting = '<!--$?--><template id="B:{}"></template><p>Loading...</p><!--/$-->'.format
    parts = (
        f'<div hidden id="S:0"><article><h1>Compilers</h1>{waiting(1)}<p>{ANSWER}</p></article></div>'
        f'<script>$RC("B:0","S:0")</script><div hidden id="S:1">{ARTICLE}<a href=/more></a></div>'
    )
    page = read(SITE.format(waiting(0)) + parts)
    assert (page.text.split("\n"), page.junk, len(page.links)) == (["Compilers", *SENTENCES, ANSWER], None, 2)
