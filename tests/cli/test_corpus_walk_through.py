"""The commands of docs/corpus.md, in order, on the example site."""

import json

from tests.support.walk_through import walk_through


def test_the_corpus_builders_walk_through_runs(tmp_path, monkeypatch):
    printed = walk_through("corpus.md", tmp_path, monkeypatch)
    assert any("/en/transactions" in output for line, output in printed.items() if " search " in line)
    corpus = [json.loads(line) for line in (tmp_path / "corpus.jsonl").read_text("utf-8").splitlines()]
    assert any(page["url"].endswith("/en/transactions") for page in corpus)
    assert len(list((tmp_path / "corpus").rglob("*.md"))) == len(corpus) < 20
    passages = (tmp_path / "passages.jsonl").read_text("utf-8").splitlines()
    assert {json.loads(line)["url"] for line in passages} == {page["url"] for page in corpus}
