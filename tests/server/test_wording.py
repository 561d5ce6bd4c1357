"""Everything that the site says has its Chinese."""

import re
from pathlib import Path
from string import Formatter

import pytest

import kgcrawl.server
from kgcrawl.crawl.outcome import Outcome
from kgcrawl.fetch.reasons import Reason
from kgcrawl.rdf.named import named_queries
from kgcrawl.relevance.wording import MARKED_RELEVANT, TEMPLATES
from kgcrawl.server.wording import Wording, chinese
from kgcrawl.text.words import chinese_share

SERVER = Path(kgcrawl.server.__file__).parent


def source(pattern):
    return "".join(path.read_text("utf-8") for path in SERVER.rglob(pattern))


def slots(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize(("table", "names"), [("reasons", Reason), ("outcomes", Outcome), ("queries", named_queries())])
def test_every_name_has_its_chinese_and_none_is_left_over(table, names):
    assert chinese()[table].keys() == set(names)
    assert all(map(chinese_share, chinese()[table].values()))


def test_an_outcome_names_the_same_options_in_both_languages():
    for outcome in Outcome:
        english, translation = (set(re.findall("--[a-z-]+", Wording(tag).outcome(outcome))) for tag in ("en", "zh"))
        assert english == translation, outcome


def test_every_interface_text_is_translated():
    texts = {text for _, text in re.findall(r"""\bt\((["'])(.+?)\1[,)]""", source("*.html"))}
    texts |= set(re.findall(r'not_found\(\s*request,\s*"(.+?)"', source("*.py")))
    assert texts == chinese()["interface"].keys()
    for english, translation in (chinese()["interface"] | chinese()["sentences"]).items():
        assert slots(english) == slots(translation), english


def test_no_template_leaves_a_value_unescaped():
    assert not re.search(r"\|\s*safe|autoescape", source("*.html"))
    assert "Markup" not in source("*.py")


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_sentence_of_an_explanation_is_translated_with_its_figures(template):
    figures = dict.fromkeys(slots(template), "0.45")
    assert Wording("zh").finished(template.format(**figures)) == chinese()["sentences"][template].format(**figures)


def test_a_sentence_without_a_translation_is_left():
    english = f"{MARKED_RELEVANT.format(relevance=0.5)} Something new."
    assert Wording("zh").finished(english) == "你已将它标记为相关。若没有该标记，相关度为 0.5。Something new."
    assert Wording("en").finished(english) == english


def test_an_explanation_in_chinese_has_no_english_left(server):
    (url,) = server.column('SELECT ?page { ?page a kg:KeptPage FILTER STRENDS(STR(?page), "/zh/lesuo") }')
    said = server.texts("/page", ".method, #explanation h3, .components td:first-child", url=url, lang="zh")
    assert len(said) > 10 and not re.search("[a-z]{4}", "".join(said)), said
