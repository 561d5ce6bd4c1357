import pytest

from tests.parse.pages import read, urls

SIMPLIFIED = "朱镕基谈软件工程：编译器把一种语言写成的程序翻译成另一种语言，并且报告其中的错误"
TRADITIONAL = "軟體工程：編譯器把一種語言寫成的程式翻譯成另一種語言，並且報告其中的錯誤"
LATE = "<script>" + "var a = 1;\n" * 600 + "</script>"


@pytest.mark.parametrize(
    ("content_type", "head", "title", "encoding"),
    [
        ("text/html; charset=gb2312", "", SIMPLIFIED, "gbk"),
        ("text/html; charset=GB2312", "", SIMPLIFIED + "𠀀", "gb18030"),
        ("text/html", '<meta charset="gb2312">', SIMPLIFIED, "gbk"),
        ("text/html", "<meta http-equiv=Content-Type content='text/html; charset=big5'>", "程式", "big5"),
        ("text/html", f"<head>{LATE}<meta charset=big5>", "中", "big5"),
        ("text/html", '<?xml version="1.0" encoding="big5"?>', "中", "big5"),
        ("text/html", "", SIMPLIFIED, "gbk"),
        ("text/html", "", TRADITIONAL, "big5"),
        ("text/html", "", SIMPLIFIED, "utf-8"),
        ("text/html; charset=nonsense", "", SIMPLIFIED, "utf-8"),
        ("text/html; charset=gbk", "<meta charset=utf-8>", SIMPLIFIED, "gbk"),
        ("text/html; charset=gbk", "", SIMPLIFIED, "utf-8-sig"),
        ("text/html", "", SIMPLIFIED, "utf-16"),
        ("text/html; charset=utf-16le", "", "Plain", "utf-16le"),
        ("text/html; charset=iso-8859-1", "", "“Café”", "cp1252"),
    ],
    ids=lambda value: value[:30],
)
def test_text_is_decoded_as_a_browser_does(content_type, head, title, encoding):
    page = read(f"{head}<title>{title}</title><p>{title}".encode(encoding), content_type)
    assert (page.title, page.text) == (title, title)


def test_a_path_is_sent_in_utf8_and_a_query_in_the_pages_charset():
    page = read('<meta charset=gbk><a href="/搜索?q=软件">x</a>'.encode("gbk"))
    assert urls(page) == ["http://example.org/%E6%90%9C%E7%B4%A2?q=%C8%ED%BC%FE"]
    assert page.words.endswith("搜索 | q 软件")


def test_control_characters_are_removed_and_long_strings_cut():
    page = read(f"<title> a\x1b[31m\n\x00b&#7;&#xffff; </title><meta name=description content='{'word ' * 999}'>")
    assert page.title == "a[31m \ufffdb"
    assert 900 < len(page.description) <= 1000


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("en", SIMPLIFIED, "zh"),
        ("", TRADITIONAL, "zh"),
        ("zh_CN", "Compilers and linkers", "en"),
        ("zh", "用 Python 和 Django 写网站的方法", "zh"),
        ("de", "This is the page of a course on compilers, with notes from the lectures.", "en"),
        ("de-AT", "Ein Übersetzer überträgt ein Programm in eine andere Sprache.", "de"),
        ("en", "コンパイラはプログラムを別の言語に翻訳します。", "ja"),
        ("ru", "Компилятор переводит программу на другой язык.", "ru"),
        ("", "Компилятор переводит программу на другой язык.", "ru"),
        ("en", "Ein Übersetzer überträgt ein Programm in eine andere Sprache und meldet die Fehler darin.", "de"),
        ("", "Un compilateur traduit un programme dans une autre langue et signale les erreurs qu'il y trouve.", "fr"),
        ("", "Un compilador traduce un programa a otro lenguaje y avisa de los errores que encuentra en él.", "es"),
        ("", "컴파일러는 프로그램을 다른 언어로 번역합니다.", "ko"),
        ("", "המהדר מתרגם תוכנית לשפה אחרת ומדווח על השגיאות שהוא מוצא בה.", "he"),
        ("{{lang}}", "Compilers", "en"),
        ("utf-8", "Compilers", "en"),
        ("en", "12 34", ""),
    ],
)
def test_the_text_decides_the_language(declared, text, language):
    assert read(f"<html lang='{declared}'><p>{text}").language == language
