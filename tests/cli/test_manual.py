"""The manual and the program agree."""

import inspect
import re
import subprocess
import sys

import pytest
import typer

import kgcrawl
from kgcrawl.cli.app import app
from kgcrawl.demo.pages import LEXICON
from kgcrawl.demo.site import example_site
from tests.support.shared import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES if page.name != "CHANGELOG.md")


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_is_documented_with_its_options(name):
    assert f"kgcrawl {name}" in COMMANDS[name].help
    assert f"kgcrawl {name}" in MANUAL
    spellings = [option.opts + option.secondary_opts for option in COMMANDS[name].params if option.opts[0][0] == "-"]
    assert [names for names in spellings if not any(spelling in MANUAL for spelling in names)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_public_name_is_documented():
    """As code in the first column of a table, and a function with the parameters that it has."""
    text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
    documented = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", cells))
    public = {name: getattr(kgcrawl, name) for name in kgcrawl.__all__}
    public |= {name: member for name, member in vars(kgcrawl.Crawl).items() if not name.startswith("_")}
    assert documented.keys() == public.keys()
    functions = {name: inspect.signature(f).parameters for name, f in public.items() if inspect.isfunction(f)}
    assert {name: re.findall(r"\w+", documented[name]) for name in functions} == {
        name: [parameter for parameter in parameters if parameter != "self"] for name, parameters in functions.items()
    }


def test_the_python_example_runs_as_a_script(tmp_path, monkeypatch):
    example = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    monkeypatch.setenv("KGCRAWL_HOWNET", str(LEXICON))
    with example_site() as site:
        script = example.replace("https://en.wikipedia.org/wiki/Database", site).replace("delay=1", "delay=0")
        assert "https://" not in script
        (tmp_path / "example.py").write_text(script, encoding="utf-8")
        done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert f"{site}/en/transactions" in done.stdout
    assert (tmp_path / "pages.jsonl").stat().st_size


def test_help_loads_no_heavy_library():
    code = "import sys, kgcrawl.cli.app; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "typer" in loaded
    assert not loaded & {"numpy", "rdflib", "requests", "networkx", "trafilatura", "pyoxigraph", "pydantic", "rich"}
