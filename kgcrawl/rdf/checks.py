"""Refuse a query that could do harm or cannot be answered, and say where and why."""

import re
import string
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from itertools import accumulate, takewhile

from pyoxigraph import NamedNode, Store, parse

from kgcrawl.errors import QueryError
from kgcrawl.paths import bundled
from kgcrawl.rdf.sparql import DEPTH_CHANGE, UPDATES, Token, form, keywords, place, tokens, undeclared_prefixes
from kgcrawl.vocabulary import KG

MAX_LENGTH = 1_000_000
MAX_NESTING = 64
MAX_OPERATORS = 1000  # Oxigraph recurses over a chain of them, and a long one overflows its stack

_SERVICE = re.compile("(ser)(v)(ice)", re.IGNORECASE | re.ASCII)
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([46][1-9A-Fa-f]|[57][0-9Aa])")
_OPERATORS = frozenset("{+-*/|!&<")
_AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT")
_AFTER_GROUPING = ("HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES", "}")
_CLOSED_STRING = re.compile(r"""(["'])(?:[^\\]|\\.)*\1""", re.DOTALL)


def check(query: str, prefixes: Mapping[str, str]) -> None:
    """Refuse a query that could make a request, or is too large to parse. Oxigraph never takes an update as a query."""
    _check_size(query)
    if stray := re.search("[\ud800-\udfff]", query):  # bytes of an argument that Python could not decode
        raise QueryError(f"the query at {place(query, stray.start())} is not UTF-8; save it as UTF-8")
    spelled = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), query)
    if _SERVICE.search(spelled):
        check_syntax(spelled, prefixes)


def check_syntax(query: str, prefixes: Mapping[str, str]) -> None:
    """Parse the query with "service" misspelt throughout, which harms only the keyword. It is run on no data."""
    letter = _unused_letter(" ".join([query, *prefixes]).lower())

    def misspelt(text: str) -> str:
        return _SERVICE.sub(lambda word: word[1] + (letter if word[2] == "v" else letter.upper()) + word[3], text)

    def complaint(text: str) -> str | None:
        try:
            Store().query(misspelt(text), prefixes={misspelt(name): iri for name, iri in prefixes.items()})
        except SyntaxError as error:
            return str(error)
        except RuntimeError:
            pass  # it parsed, and uses a function that Oxigraph lacks
        return None

    if message := complaint(query):
        fault = _known_fault(query, prefixes, message)
        raise QueryError(fault or _located(query, message, complaint(query + " " * 20) or ""))


def check_vocabulary(query: str, named: Mapping[str, Token]) -> None:
    """Refuse a `kg:` term that does not exist, since nothing could ever match it. `kg:` alone is the namespace."""
    for iri, use in named.items():
        if iri.startswith(KG) and (name := iri.removeprefix(KG)) and name not in _vocabulary():
            near = get_close_matches(name, _vocabulary(), n=1)
            advice = f"did you mean kg:{near[0]}?" if near else "docs/sparql.md lists the terms"
            raise QueryError(f"unknown term at {place(query, use.start())}: there is no kg:{name}; {advice}")


@cache
def _vocabulary() -> frozenset[str]:
    subjects = {quad.subject for quad in parse(path=bundled("ontologies") / "kg.ttl")}
    return frozenset(term.value.removeprefix(KG) for term in subjects if isinstance(term, NamedNode))


def _check_size(query: str) -> None:
    if len(query) > MAX_LENGTH:
        raise QueryError(f"the query is longer than {MAX_LENGTH:,} characters; split it")
    marks = [token[0] for token in tokens(query) if token.lastgroup == "mark"]
    if max(accumulate((DEPTH_CHANGE.get(mark, 0) for mark in marks), initial=0)) > MAX_NESTING:
        raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep; simplify it")
    if sum(mark in _OPERATORS for mark in marks) > MAX_OPERATORS:
        raise QueryError(f"the query has more than {MAX_OPERATORS:,} groups and operators; list values with VALUES")


def _unused_letter(text: str) -> str:
    """Names that differed must still differ."""
    for letter in string.ascii_lowercase:
        if letter != "v" and f"ser{letter}ice" not in text:
            return letter
    raise QueryError("the query cannot be checked for SERVICE; rename what is spelt almost like it")


def _known_fault(query: str, prefixes: Mapping[str, str], message: str) -> str | None:
    if (first := form(query)) in UPDATES:
        return f"{first} is an update, and the graph is read-only; use SELECT, ASK, CONSTRUCT or DESCRIBE"
    if any(word.startswith("SERVICE") for word in keywords(query)):
        return "SERVICE is refused, as no query may make a request; `kgcrawl publish` puts the graph beside other data"
    for prefix, use in undeclared_prefixes(query).items():
        if prefix not in prefixes:
            return f"SPARQL syntax error at {place(query, use.start())}: the prefix {prefix}: is not declared"
    found = tokens(query)
    for token in found:
        if token.lastgroup == "string" and not _CLOSED_STRING.fullmatch(token[0]):
            return f"SPARQL syntax error at {place(query, token.start())}: this quote is never closed"
    if "variable that is unbound" in message and (variable := next(_ungrouped_variables(found), None)):
        cause = f"{variable[0]} is selected but not grouped; add it to GROUP BY, or select an aggregate of it"
        return f"SPARQL syntax error at {place(query, variable.start())}: {cause}"
    return None


def _located(query: str, message: str, padded_message: str) -> str:
    """Oxigraph tells where it gave up, which is past the fault by the length of the last keyword that it tried."""
    reason = re.search(r"(?:expected|,) (?!one of)([A-Z][a-z]+ [^,\[]+)", message)
    found = re.match(r"error at (\d+):(\d+): expected (.*)", message if reason else padded_message)
    if not found:
        return f"SPARQL syntax error: {' '.join(message.split())[:200]}"
    offset = sum(len(line) + 1 for line in query.split("\n")[: int(found[1]) - 1]) + int(found[2]) - 1
    tried = [] if reason else re.findall(r"\b[A-Z][A-Z_0-9]+\b(?=,|$)", found[3])
    offset = min(offset - min(map(len, tried), default=0), len(query.rstrip()))
    rest = query[offset:].partition("\n")[0].strip()[:40]
    fault = reason[1].strip() if reason else f"cannot read `{rest}`" if rest else "the query ends too soon"
    return f"SPARQL syntax error at {place(query, offset)}: {fault}"


def _ungrouped_variables(found: list[Token]) -> Iterator[Token]:
    """The variables that a SELECT with groups gives as they are, though it does not group by them."""
    for at in (at for at, token in enumerate(found) if token[0].upper() == "SELECT"):
        rest = found[at + 1 :]
        depths = list(accumulate(DEPTH_CHANGE.get(token[0], 0) for token in rest))
        opening = next((n for n, token in enumerate(rest) if token[0] == "{" and depths[n] == 1), len(rest))
        closing = next((n for n in range(opening, len(rest)) if depths[n] == 0), len(rest))
        grouping = {t[0][1:] for t in takewhile(lambda t: t[0].upper() not in _AFTER_GROUPING, rest[closing + 1 :])}
        if grouping or any(token[0].upper() in _AGGREGATES for token in rest[:opening]):
            plain = (t for n, t in enumerate(rest[:opening]) if t.lastgroup == "variable" and not depths[n])
            yield from (token for token in plain if token[0][1:] not in grouping)
