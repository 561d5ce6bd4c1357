import kgcrawl
from tests.support.walk_through import walk_through


def test_the_ontology_engineers_walk_through_runs(tmp_path, monkeypatch):
    printed = walk_through("protege.md", tmp_path, monkeypatch)
    assert any("/en/transactions" in output for line, output in printed.items() if " passages " in line)
    assert len(kgcrawl.Crawl("databases-crawl").topic.weights) > 4
    assert "/en/transactions" in (tmp_path / "pages.owl").read_text("utf-8")
