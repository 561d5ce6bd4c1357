import os

import pytest

from kgcrawl.classifier.folder import read_folder, url_of
from kgcrawl.errors import ClassifierError
from tests.classifier.corpus import html, write_folder

TEXT = "足球联赛\n昨天晚上的比赛非常精彩，这支球队的教练和球员终于在决赛中赢得了冠军。\n"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(200)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_a_folder_as_people_leave_it(tmp_path):
    page = html("Owls", "The owls were <a href='nest.html'>nesting</a>")
    encodings = ("utf-8", "utf-8-sig", "utf-16", "gbk")
    write(tmp_path, {f"体育/{name}.TXT": TEXT.replace("\n", "\r\n").encode(name) for name in encodings})
    write(tmp_path, {"体育/2024/no ending": TEXT, "README.txt": "notes", ".git/a/b": "x", "__MACOSX/._a": PICTURE})
    write(
        tmp_path / "cafe\u0301", {"a.html": page, "a_files/style.css": "p {}", ".DS_Store": PICTURE, "Thumbs.db": b""}
    )
    write(tmp_path / "cafe\u0301", {"https%3A%2F%2Fb.example%2Fowl%3Fid%3D1": page, "photo": PICTURE, "blank.txt": " "})
    (tmp_path / "体育" / "loop").symlink_to(tmp_path / "体育")
    (tmp_path / "体育" / "lost.html").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "体育" / "pipe")
    skips = []

    pages = read_folder(tmp_path, on_skip=skips.append, workers=1)

    assert (pages.classes, list(pages.labels)) == (("café", "体育"), [0, 0, 1, 1, 1, 1, 1])
    saved, named, *chinese = pages.examples
    assert (saved.url, named.url) == ("", "https://b.example/owl?id=1")
    assert (saved.title, saved.anchors, saved.text) == (["owl"], ["nesting"], named.text)
    assert "冠军" in chinese[0].text
    assert all(example == chinese[0] for example in chinese)
    assert {skip.path.name: skip.cause for skip in skips} == {
        "blank.txt": "it has no text",
        "photo": "it is not HTML, text, PDF or Word",
        "lost.html": "No such file or directory",
        "pipe": "it is not a regular file",
    }


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("http%3A%2F%2Fa.example%2F%257Eme%2Fc%2B%2B.html", "http://a.example/%7Eme/c++.html"),
        ("HTTPS%3a%2f%2fa.example", "https://a.example/"),
        ("http%3A%2F%2Fa.example%2F软件", "http://a.example/%E8%BD%AF%E4%BB%B6"),
        ("http%3A%2F%2F%5Bbroken", ""),
        ("http%3A%2F%2Fa.example%2F\udcff", ""),
        ("http notes.txt", ""),
    ],
    ids=range(6),
)
def test_a_file_name_may_spell_a_url(name, url):
    assert url_of(name) == url


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.html": "owl"}, "has no subfolders"),
        ({"birds/a.txt": "owl", "birds/b.txt": "nest"}, "only one class, 'birds'"),
        ({"a/1": "owl", "a/2": "nest", "b/.DS_Store": ""}, "'b' is empty"),
        ({"a/1": "owl", "a/2": "nest", "b/1": "drum"}, "'b' has only one readable page"),
        ({"a/1": "owl", "a/2": "nest", "b/1.png": PICTURE, "b/2.png": PICTURE}, r"'b' has no readable page \(1.png: "),
        ({"a/1": "owl", "a /1": "nest"}, "names a class twice"),
        ({"a/1": "owl", "\udcd6\udcd0/1": "nest"}, "is not readable text"),
    ],
    ids=range(7),
)
def test_classes_that_cannot_be_learned_are_refused(tmp_path, files, cause):
    write(tmp_path, files)
    with pytest.raises(ClassifierError, match=cause):
        read_folder(tmp_path, workers=1)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ClassifierError, match=r"cannot read the folder .*absent"):
        read_folder(write_folder(tmp_path) / "absent")
