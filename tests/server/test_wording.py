"""Everything that the site says has its Chinese."""

import re
from pathlib import Path
from string import Formatter

import pytest

import kgcrawl.server
from kgcrawl.crawl.outcome import Outcome
from kgcrawl.fetch.reasons import Reason
from kgcrawl.rdf.named import named_queries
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


def test_a_finished_sentence_is_translated_or_left():
    english = "The topic's terms give 1.50 times what a relevant page needs. Something new."
    assert Wording("zh").finished(english) == "主题词语的得分是相关网页所需的 1.50 倍。Something new."
    assert Wording("en").finished(english) == english
