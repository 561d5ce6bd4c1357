"""`kgcrawl review`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, show_json, tell

if TYPE_CHECKING:
    from kgcrawl.api import Crawl
    from kgcrawl.explain.model import Question

_ANSWERS = {"y": True, "n": False}
_SKIP, _QUIT = "s", "q"
_ROUND = 5  # questions, after which the answers decide the next ones


def review(
    folder: options.CrawlFolder,
    most: Annotated[int, typer.Option("--next", metavar="N", help="How many pages.")] = 10,
    hownet: options.HowNetSource = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the pages whose verdict would teach most. In a terminal it asks for each, and marks them.

    \b
    Example:
      kgcrawl review software-crawl --next 20
    """
    from kgcrawl.api import Crawl

    crawl = Crawl(folder)
    if as_json:
        show_json(crawl.review(most, hownet=hownet))
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _ask(crawl, most, hownet)
    elif questions := crawl.review(most, hownet=hownet):
        for question in questions:
            _show_question(question)
            show()
        tell(f"Answer with: kgcrawl mark {shlex.quote(str(folder))} URL... --relevant, or --irrelevant")
    else:
        tell("No page is left to ask about.")


def _ask(crawl: "Crawl", most: int, hownet: str | None) -> None:
    asked: set[str] = set()
    skipped: set[str] = set()
    marked, kept = 0, None
    while not asked or len(asked) < most:
        count = min(_ROUND, most - len(asked))
        offered = crawl.review(count + len(skipped), hownet=hownet)
        questions = [question for question in offered if question.url not in asked][:count]
        answers = _answers(questions, len(asked), most)
        for verdict in (True, False):
            if urls := [url for url, answer in answers.items() if answer is verdict]:
                marked, kept = marked + len(urls), crawl.mark(urls, verdict, hownet=hownet).relevant
        asked.update(answers)
        skipped.update(url for url, answer in answers.items() if answer is None)
        if not questions:
            show("No page is left to ask about.")
        if not questions or len(answers) < len(questions):
            break
    show(f"Marked {marked:,} pages; {kept:,} are relevant now." if marked else "Nothing was marked.")


def _answers(questions: "list[Question]", done: int, most: int) -> dict[str, bool | None]:
    """By URL, with None for a skipped page. They end early if the user quits; what was answered is kept."""
    answers: dict[str, bool | None] = {}
    for number, question in enumerate(questions, done + 1):
        _show_question(question)
        show(f"About the topic? [y]es, [n]o, [s]kip, [q]uit ({number} of {most})")
        if (key := _key()) == _QUIT:
            break
        answers[question.url] = _ANSWERS.get(key)
        show({"y": "Yes.", "n": "No.", _SKIP: "Skipped."}[key])
        show()
    return answers


def _key() -> str:
    try:
        while (key := typer.getchar().lower() or _QUIT) not in (*_ANSWERS, _SKIP, _QUIT):
            pass
    except (KeyboardInterrupt, EOFError):
        return _QUIT
    return key


def _show_question(question: "Question") -> None:
    show(f"{question.relevance:.2f}  {'relevant' if question.relevant else 'not relevant'}  {question.title}")
    show(f"      {question.url}")
    if question.quotation:
        show(f'      "{question.quotation}"')
