"""The text of a query as tokens: what it names, and how values are put into it."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from kgcrawl.errors import QueryError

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
_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
DEPTH_CHANGE = {"(": 1, "{": 1, "[": 1, ")": -1, "}": -1, "]": -1}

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
    return next((word for word in keywords(query) if word in _FORMS + UPDATES), None)


def is_prefix(name: str) -> bool:
    """XML allows a few that SPARQL and Turtle do not."""
    return re.fullmatch(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?", name) is not None


def undeclared_prefixes(query: str) -> dict[str, Token]:
    """Each prefix that is used but not declared, with its first use."""
    found = tokens(query)
    names = [(token[0].partition(":")[0], at) for at, token in enumerate(found) if token.lastgroup == "name"]
    declared = {prefix for prefix, at in names if at and found[at - 1][0].upper() == "PREFIX"} | {"_"}
    return {prefix: found[at] for prefix, at in reversed(names) if prefix not in declared}


def named_iris(query: str, prefixes: Mapping[str, str]) -> dict[str, Token]:
    """Each IRI that the query names, with its first use. A CONSTRUCT's template may coin its own, and is left out."""
    known, named, in_template = dict(prefixes), dict[str, Token](), False
    found = tokens(query)
    words = ["", "", *(token[0].upper() for token in found)]
    for at, token in enumerate(found):
        before_last, last = words[at : at + 2]
        if token[0] in ("{", "}"):
            in_template = token[0] == "{" and last == "CONSTRUCT"
        elif before_last == "PREFIX":
            known[found[at - 1][0].removesuffix(":")] = token[0][1:-1]
        elif in_template or last in ("PREFIX", "BASE"):
            continue
        elif token.lastgroup == "iri" and "\\" not in token[0]:
            named.setdefault(token[0][1:-1], token)
        elif token.lastgroup == "name":
            prefix, _, local_name = token[0].partition(":")
            if prefix in known:
                named.setdefault(known[prefix] + local_name.replace("\\", ""), token)
    return named


def variables(query: str) -> set[str]:
    return {token[0][1:] for token in tokens(query) if token.lastgroup == "variable"}


def with_values(query: str, values: Mapping[str, list[str]]) -> str:
    """Bind variables to terms at the start of each WHERE clause, those of subqueries too. Lines keep their numbers.

    That does not reach HAVING, or a FILTER in an inner group, so a single term also replaces its variable there.
    """
    if not values:
        return query
    used = variables(query)
    if unknown := sorted(values.keys() - used):
        raise QueryError(f"the query has no variable ?{unknown[0]} to set; it has {', '.join(sorted(used))}")
    clause = "".join(f" VALUES ?{name} {{ {' '.join(terms)} }} " for name, terms in values.items())
    replaced = {token.start() for token in _in_expressions(tokens(query)) if len(values.get(token[0][1:], ())) == 1}
    query = _TOKEN.sub(lambda token: f" {values[token[0][1:]][0]} " if token.start() in replaced else token[0], query)
    places = list(_where_clauses(tokens(query)))
    if not places and len(values) == 1:
        return f"{query}\n{clause}"
    if not places:
        raise QueryError("to set several variables, write the query with a full WHERE clause")
    return clause.join(query[start:end] for start, end in zip([0, *places], [*places, len(query)], strict=True))


def _in_expressions(found: list[Token]) -> Iterator[Token]:
    """The variables in parentheses, but for those where the grammar takes nothing else."""
    words = ["", "", *(token[0].upper() for token in found), ""]
    takes_terms = [False]  # for each bracket that is open
    for at, token in enumerate(found):
        before_last, last, word, following = words[at : at + 4]
        if DEPTH_CHANGE.get(word) == 1:
            takes_terms.append(word == "(" and last not in ("BOUND", "VALUES"))
        elif DEPTH_CHANGE.get(word) == -1:
            takes_terms = takes_terms[:-1] or [False]
        elif token.lastgroup == "variable" and takes_terms[-1] and last != "AS":
            may_be_group_key = (last, following) == ("(", ")") and (
                before_last == "BY" or not before_last.isidentifier()
            )
            if not may_be_group_key:
                yield token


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
            parentheses += DEPTH_CHANGE[word]
        elif word == "{" and braces_to_go and not parentheses:
            braces_to_go -= 1
            if not braces_to_go and following[0].upper() != "SELECT":
                yield token.end()


def keywords(query: str) -> Iterator[str]:
    return (token[0].upper() for token in _TOKEN.finditer(query) if token.lastgroup == "word")


def place(query: str, offset: int) -> str:
    lines = query[:offset].split("\n")
    return f"line {len(lines)}, column {len(lines[-1]) + 1}"
