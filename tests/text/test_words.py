import jieba
import pytest
import simplemma
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.text.idf import MAX_IDF, idf
from kgcrawl.text.words import join, spans, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The geese were nesting.", "the goose be nesting |"),
        ("用Python写数据库drivers", "用 python 写 数据库 driver"),
        ("ＳＱＬ　Ｓｅｒｖｅｒｓ", "sql server"),
        ("C++, C# and C", "c++ | c# and c"),
        ("IT repairs it", "IT repair it"),
        ("AIDS aids", "aids aid"),
        ("cafe\u0301 data\u00adbase", "café database"),
        ("作業系統和資料庫軟體", "操作系统 和 数据库 软件"),
        ("这些资料", "这些 资料"),
    ],
)
def test_text_becomes_normal_words(text, expected):
    assert " ".join(words(text)) == expected


def test_chinese_is_cut_as_jieba_cuts_it():
    for sentence in ["关系数据库管理系统保证事务的一致性", "他来到了网易杭研大厦", "候鸟每年秋天飞往南方的湿地越冬"]:
        assert words(sentence) == jieba.lcut(sentence)


def test_a_term_is_the_same_however_it_was_cut():
    assert join(["新能源", "汽车"]) == join(["新", "能源", "汽车"]) == "新能源汽车"
    assert join(["linux", "内核"]) == "linux内核"
    assert join(["operating", "system"]) == "operating system"


def test_spans_point_into_the_original_text():
    text = "Two Databases，開源軟體"
    found = {span.word: text[span.start : span.end] for span in spans(text)}
    assert (found["database"], found["软件"]) == ("Databases", "軟體")


@pytest.mark.parametrize(
    "written", ["網際網路 上 的 記憶體 和 記憶體 與 資料庫", "網際網路 資料庫 軟體 作業系統", "程式設計師 使用 滑鼠"]
)
def test_spans_hold_where_taiwan_has_a_longer_or_shorter_word(written):
    text = written.replace(" ", "")
    assert [text[span.start : span.end] for span in spans(text)] == written.split()


@given(st.text() | st.text("软件體a Bs.，1+#_|\u0301\u3000\x1c"))
def test_spans_give_the_same_words_in_order(text):
    found = list(spans(text))
    assert [span.word for span in found] == words(text)
    places = [place for span in found for place in (span.start, span.end)]
    assert places == sorted(places)
    assert all(0 <= place <= len(text) for place in places)


def test_idf_orders_words_in_both_languages():
    assert 0 == idf("the") < idf("time") < idf("compiler") < idf("zzxqy") == MAX_IDF
    assert 0 == idf("的") < idf("中国") < idf("软件") < idf("编译器")


@pytest.mark.parametrize("word", ["glycosylations", "hypervalencies", "pegylized", "geese", "ran", "news", "zorbs"])
def test_base_forms_are_simplemmas(word):
    assert words(word) == [simplemma.lemmatize(word, "en")]
