"""`kgcrawl explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, show_json

if TYPE_CHECKING:
    from kgcrawl.explain.model import Evidence, Explanation, Verdict

_ROUTES = {
    "label": 'the label "{}"',
    "part": 'a word of the label "{}"',
    "compound": 'contains the label "{}"',
    "definition": 'the same HowNet sense as the label "{}"',
    "sememe": "the sememe {}",
}
_PLACES = {
    "title": "in the title",
    "breadcrumbs": "in the breadcrumbs or address",
    "summary": "in the headline or description",
    "text": "in the text",
}


def explain(
    folder: options.CrawlFolder,
    url: Annotated[str, typer.Argument(metavar="URL", help="A page, or any URL that the crawl has seen.")],
    hownet: options.HowNetSource = None,
    as_json: options.AsJson = False,
) -> None:
    """Say why a page has its score, and why a URL was followed or not.

    \b
    Example:
      kgcrawl explain software-crawl https://en.wikipedia.org/wiki/SQLite
    """
    from kgcrawl.api import Crawl

    found = Crawl(folder).explain(url, hownet=hownet)
    if as_json:
        show_json(found)
        return
    show(found.url)
    show(found.fate)
    if found.verdict:
        _show_verdict(found.verdict)
    _show_choice(found)
    show()
    show("The way from a seed")
    for hop in found.chain:
        show(f"  {hop.how:<8} {hop.url}" + (f'  "{hop.anchor}"' if hop.anchor else ""))


def _show_verdict(verdict: "Verdict") -> None:
    page = verdict.page
    show()
    show(f'"{page.title}" is {"relevant" if page.relevant else "not relevant"}.')
    show(f"Relevance {page.relevance:.2f}, threshold {verdict.threshold:g}. {verdict.method}")
    if verdict.components:
        show("Its log-odds come from")
    for name, value in verdict.components:
        show(f"  {value:+.2f}  {name}")
    show()
    show("Words that counted" if verdict.evidence else "None of the topic's words is on this page.")
    for evidence in verdict.evidence:
        _show_evidence(evidence)
    if verdict.support:
        show()
        show(verdict.support_title)
        show("  " + ", ".join(f"{name} {value:.2f}" for name, value in verdict.support))


def _show_evidence(evidence: "Evidence") -> None:
    ascent = "".join(f" < {step.label} ({'inferred' if step.inferred else 'asserted'})" for step in evidence.ascent)
    places = ", ".join(f"{count} {_PLACES[place]}" for place, count in evidence.places)
    show(f"  {evidence.strength:+.2f}  {evidence.term} ×{evidence.count}: {places}")
    if evidence.quotation:
        show(f'         "{evidence.quotation}"')
    if evidence.sense:
        show(f"         sense: {evidence.sense}")
    route = _ROUTES[evidence.route].format(evidence.through)
    if evidence.route == "sememe":
        route += "".join(f" -> the sense {edge.end}" for edge in evidence.path if edge.relation == "sense")
    show(f"         path:  {route} -> {evidence.label}{' (excluded)' if evidence.strength < 0 else ascent}")


def _show_choice(found: "Explanation") -> None:
    show()
    if found.stands_for_seed:
        show("It is a seed, or stands for one.")
    elif found.priority is None:
        redirects = found.reason == "redirected"
        show("No priority is recorded for it." if redirects else "It was not a candidate, so it has no priority.")
    else:
        waits = found.reason in ("waiting", "below-link-threshold")
        show(f"Why it {'has not been' if waits else 'was'} followed: priority {found.priority:.3f}, from")
        for name, value in found.grounds:
            show(f"  {value:+.2f}  {name}")
    if found.referrers:
        show(f"Pages that link to it: {found.referrer_count:,}. The most relevant:")
    for referrer in found.referrers:
        relevance = "    " if referrer.relevance is None else f"{referrer.relevance:.2f}"
        show(f'  {relevance}  {referrer.url}  "{referrer.anchor}"')
