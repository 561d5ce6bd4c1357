"""The text of a query: what it may not do, where it is wrong, and how values are put into it."""

import re
import string
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise

from pyoxigraph import Store

from kgcrawl.errors import QueryError

MAX_LENGTH = 1_000_000
MAX_NESTING = 64
MAX_OPERATORS = 1000  # Oxigraph recurses over a chain of them, and a long one overflows its stack

_TOKEN = re.compile(
    r"""(?P<comment> \#[^\r\n]* )
      | (?P<string> \"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\" | '''(?:[^'\\]|\\.|'(?!''))*+'''
                  | "(?:[^"\\\r\n]|\\.)*+"? | '(?:[^'\\\r\n]|\\.)*+'? )
      | (?P<iri> <[^<>"{}|^`\x00-\x20]*+> )
      | (?P<variable> [?$]\w+ )
      | (?P<name> (?:[^\W\d][\w-]*+(?:\.[\w-]++)*+)?:(?:[\w:%-]|\\.|\.(?=[\w:]))*+ )
      | (?P<word> \w+ )
      | (?P<mark> \S )""",
    re.VERBOSE | re.DOTALL,
)
_ODD_SPACE = r"[^\S \t\r\n]"
_SERVICE = re.compile("(ser)(v)(ice)", re.IGNORECASE | re.ASCII)
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([46][1-9A-Fa-f]|[57][0-9Aa])")
_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
_OPERATORS = frozenset("{+-*/|!&<")
_DEPTH_CHANGE = {"(": 1, "{": 1, "[": 1, ")": -1, "}": -1, "]": -1}

Token = re.Match[str]


def tokens(query: str) -> list[Token]:
    """Good enough to edit a query and to explain an error. What is safe is decided by Oxigraph's own parser."""
    return [token for token in _TOKEN.finditer(query) if token.lastgroup != "comment"]


def with_plain_spaces(query: str) -> str:
    """Pasted and typed queries have no-break and full-width spaces between their words. Strings keep theirs."""
    if not re.search(_ODD_SPACE, query):
        return query
    return re.sub(f"{_TOKEN.pattern} | {_ODD_SPACE}", lambda t: t[0] if t.lastgroup else " ", query, flags=_TOKEN.flags)


def form(query: str) -> str | None:
    """SELECT, ASK, CONSTRUCT or DESCRIBE; or the first word of an update."""
    return next((word for word in _words(query) if word in _FORMS + _UPDATES), None)


def check(query: str, prefixes: Mapping[str, str]) -> None:
    """Refuse a query that could make a request, or is too large to parse. Oxigraph never takes an update as a query."""
    _check_size(query)
    if stray := re.search("[\ud800-\udfff]", query):  # bytes of an argument that Python could not decode
        raise QueryError(f"the query at {_place(query, stray.start())} is not UTF-8; save it as UTF-8")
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
        raise QueryError(_known_fault(query, prefixes) or _located(query, message, complaint(query + " " * 20) or ""))


def is_prefix(name: str) -> bool:
    """XML allows a few that SPARQL and Turtle do not."""
    return re.fullmatch(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?", name) is not None


def undeclared_prefixes(query: str) -> dict[str, Token]:
    """Each prefix that is used but not declared, with its first use."""
    found = tokens(query)
    names = [(token[0].partition(":")[0], at) for at, token in enumerate(found) if token.lastgroup == "name"]
    declared = {prefix for prefix, at in names if at and found[at - 1][0].upper() == "PREFIX"} | {"_"}
    return {prefix: found[at] for prefix, at in reversed(names) if prefix not in declared}


def with_values(query: str, values: Mapping[str, list[str]]) -> str:
    """Bind variables to terms at the start of each WHERE clause, those of subqueries too. Lines keep their numbers."""
    if not values:
        return query
    found = tokens(query)
    variables = {token[0][1:] for token in found if token.lastgroup == "variable"}
    if unknown := sorted(values.keys() - variables):
        raise QueryError(f"the query has no variable ?{unknown[0]} to set; it has {', '.join(sorted(variables))}")
    clause = "".join(f" VALUES ?{name} {{ {' '.join(terms)} }} " for name, terms in values.items())
    places = list(_where_clauses(found))
    if not places and len(values) == 1:
        return f"{query}\n{clause}"
    if not places:
        raise QueryError("to set several variables, write the query with a full WHERE clause")
    return clause.join(query[start:end] for start, end in zip([0, *places], [*places, len(query)], strict=True))


def _where_clauses(found: list[Token]) -> Iterator[int]:
    """Where the patterns begin. A clause that is only a subquery is left to the subquery."""
    braces_to_go, parentheses = 0, 0
    for token, following in pairwise(found):
        word = token[0].upper()
        if word in _FORMS:
            braces_to_go, parentheses = 1, 0
            if word == "CONSTRUCT":  # its template comes first; the short form can hold nothing but triples
                braces_to_go = 2 if following[0] == "{" else 0
        elif word in ("(", ")"):
            parentheses += _DEPTH_CHANGE[word]
        elif word == "{" and braces_to_go and not parentheses:
            braces_to_go -= 1
            if not braces_to_go and following[0].upper() != "SELECT":
                yield token.end()


def _words(query: str) -> Iterator[str]:
    return (token[0].upper() for token in _TOKEN.finditer(query) if token.lastgroup == "word")


def _check_size(query: str) -> None:
    if len(query) > MAX_LENGTH:
        raise QueryError(f"the query is longer than {MAX_LENGTH:,} characters; split it")
    marks = [token[0] for token in _TOKEN.finditer(query) if token.lastgroup == "mark"]
    if max(accumulate((_DEPTH_CHANGE.get(mark, 0) for mark in marks), initial=0)) > MAX_NESTING:
        raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep; simplify it")
    if sum(mark in _OPERATORS for mark in marks) > MAX_OPERATORS:
        raise QueryError(f"the query has more than {MAX_OPERATORS:,} groups and operators; list values with VALUES")


def _unused_letter(text: str) -> str:
    """Names that differed must still differ."""
    for letter in string.ascii_lowercase:
        if letter != "v" and f"ser{letter}ice" not in text:
            return letter
    raise QueryError("the query cannot be checked for SERVICE; rename what is spelt almost like it")


def _known_fault(query: str, prefixes: Mapping[str, str]) -> str | None:
    if (first := form(query)) in _UPDATES:
        return f"{first} is an update, and the graph is read-only; use SELECT, ASK, CONSTRUCT or DESCRIBE"
    if any(word.startswith("SERVICE") for word in _words(query)):
        return "SERVICE is refused, as no query may make a request; `kgcrawl publish` puts the graph beside other data"
    for prefix, use in undeclared_prefixes(query).items():
        if prefix not in prefixes:
            return f"SPARQL syntax error at {_place(query, use.start())}: the prefix {prefix}: is not declared"
    return None


def _located(query: str, message: str, padded_message: str) -> str:
    """Oxigraph tells where it gave up, which is past the fault by the length of the last keyword that it tried."""
    reason = re.search(r"(?:expected|,) (?!one of)([A-Z][a-z]+ [^,\[]+)", message)
    found = re.match(r"error at (\d+):(\d+): expected (.*)", message if reason else padded_message)
    if not found:
        return f"SPARQL syntax error: {' '.join(message.split())[:200]}"
    offset = sum(len(line) + 1 for line in query.split("\n")[: int(found[1]) - 1]) + int(found[2]) - 1
    keywords = [] if reason else re.findall(r"\b[A-Z][A-Z_0-9]+\b(?=,|$)", found[3])
    offset = min(offset - min(map(len, keywords), default=0), len(query.rstrip()))
    rest = query[offset:].partition("\n")[0].strip()[:40]
    fault = reason[1].strip() if reason else f"cannot read `{rest}`" if rest else "the query ends too soon"
    return f"SPARQL syntax error at {_place(query, offset)}: {fault}"


def _place(query: str, offset: int) -> str:
    lines = query[:offset].split("\n")
    return f"line {len(lines)}, column {len(lines[-1]) + 1}"
