import json

import pytest

from kgcrawl.classifier.model import Example, read_classifier
from tests.classifier.corpus import CHINESE, write_folder
from tests.support.command import kgcrawl, refusal


@pytest.fixture
def pages(tmp_path):
    return write_folder(tmp_path / "pages")


def test_training_shows_progress_names_bad_files_and_writes_a_model(pages, tmp_path):
    (pages / "birds" / "photo.jpg").write_bytes(bytes(500))
    done = kgcrawl("train", "pages/", cwd=tmp_path)
    assert ["birds", "12"] in [line.split() for line in done.stdout.splitlines()]
    assert "Reading pages" in done.stderr
    assert "photo.jpg: it is not HTML, text, PDF or Word" in done.stderr
    classifier = read_classifier(tmp_path / "pages.model")
    assert classifier.kind == "linear"
    assert classifier.probabilities(Example(text=["violin", "opera", "choir"])).argmax() == 1


def test_evaluation_as_json_writes_no_model(pages, tmp_path):
    result = json.loads(kgcrawl("train", pages, "--evaluate", 2, "--train-share", 0.5, "--json", cwd=tmp_path).stdout)
    assert min(result["accuracy"], result["macro_f1"], result["classes"]["music"]["accuracy"]) > 0.9
    assert (result["splits"], result["training_pages"], result["test_pages"]) == (2, 18, 18)
    assert list(tmp_path.iterdir()) == [pages]


def test_a_network_is_evaluated_and_saved_on_chinese_pages(tmp_path):
    folder, out = write_folder(tmp_path / "pages", CHINESE), tmp_path / "m"
    done = kgcrawl("train", folder, "--model", "dbn", "--layers", "24, 8", "--evaluate", 1, "--out", out)
    assert "Boltzmann machine 2 of 2" in done.stderr
    assert all(part in done.stdout for part in ("体育", "ms a page", "Accuracy", "Macro-F1"))
    assert [len(layer.bias) for layer in read_classifier(out).model.layers] == [24, 8]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--evaluate 2 --train-share 30", "between 0 and 1"),
        ("--train-share 0.5", "add --evaluate"),
        ("--evaluate 0", "1 or more"),
        ("--layers 100", "add --model dbn"),
        ("--model dbn --layers wide", "no list of sizes"),
        ("--out absent/m", "folder is missing"),
        ("--out pages", "is not a file"),
    ],
)
def test_bad_options_are_refused_before_any_work(pages, tmp_path, options, cause):
    assert cause in refusal("train", pages, *options.split(), cwd=tmp_path)


def test_an_empty_class_is_refused_and_an_earlier_model_stays(pages, tmp_path):
    (pages / "fish").mkdir()
    (tmp_path / "pages.model").write_text("earlier")
    assert "'fish' is empty" in refusal("train", pages, cwd=tmp_path)
    assert (tmp_path / "pages.model").read_text() == "earlier"
