"""Run the commands of a page of the manual, with the example site in place of Wikipedia."""

import re
import shlex

from typer.testing import CliRunner

from kgcrawl.cli.app import app
from kgcrawl.demo.pages import LEXICON
from kgcrawl.demo.site import example_site
from tests.support.shared import ROOT

SEED = "https://en.wikipedia.org/wiki/Database"


def walk_through(page, folder, monkeypatch):
    """What each command printed."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KGCRAWL_HOWNET", str(LEXICON))
    printed = {}
    with example_site() as site:
        for line in "".join(blocks).replace(SEED, site).splitlines():
            assert "https://" not in line
            arguments = shlex.split(line)[1:] + ["--delay", "0"] * line.startswith("kgcrawl run")
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, (line, done.output)
            printed[line] = done.stdout
    return printed
