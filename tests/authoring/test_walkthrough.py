"""The commands of docs/protege.md, in order, on the example site."""

import re
import shlex

from typer.testing import CliRunner

import kgcrawl
from kgcrawl.cli.app import app
from kgcrawl.demo.pages import LEXICON
from kgcrawl.demo.site import example_site
from tests.support.shared import ROOT


def test_the_ontology_engineers_walk_through_runs(tmp_path, monkeypatch):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "protege.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KGCRAWL_HOWNET", str(LEXICON))
    printed = {}
    with example_site() as site:
        for line in "".join(blocks).replace("https://en.wikipedia.org/wiki/Database", f"{site} --delay 0").splitlines():
            assert "https://" not in line
            done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
            assert done.exit_code == 0, (line, done.output)
            printed[line] = done.stdout
    assert any("/en/transactions" in output for line, output in printed.items() if " passages " in line)
    assert len(kgcrawl.Crawl("databases-crawl").topic.weights) > 4
    assert "/en/transactions" in (tmp_path / "pages.owl").read_text("utf-8")
