"""How kgcrawl introduces itself: the user agent, the names that robots rules call it by, and Basic authentication."""

import re
import unicodedata
from base64 import b64encode

from kgcrawl.errors import SettingsError
from kgcrawl.version import __version__

PRODUCT = "kgcrawl"
CONTACT_STATUSES = frozenset({403, 429})  # how sites turn away a crawler that does not say who runs it
CONTACT_ADVICE = "some sites, such as Wikipedia, want to know who runs a crawler: give --contact you@example.org"

_CONTACT = re.compile(r"[^\s@()]+@[^\s@()]+\.[^\s@()]+|https?://[^\s/]+\S*", re.IGNORECASE)


def user_agent_for(user_agent: str | None = None, contact: str | None = None) -> str:
    """The User-Agent header: the user's own or kgcrawl's, with the operator's e-mail address or web page in it."""
    contact = None if contact is None else _checked_contact(contact)
    if user_agent is None:
        return f"{PRODUCT}/{__version__} (focused crawler{f'; {contact}' if contact else ''})"
    user_agent = checked_user_agent(user_agent)
    return f"{user_agent} ({contact})" if contact and contact not in user_agent else user_agent


def checked_user_agent(user_agent: str) -> str:
    """The user agent without spaces around it, if it can stand in a header."""
    if _has_control_character(user_agent):
        raise SettingsError(f"the user agent {user_agent!r} holds a control character; give it as one line of text")
    if not user_agent.strip():
        raise SettingsError("the user agent is empty; name your crawler, as in 'mybot/1.0 (me@example.org)'")
    return user_agent.strip()


def robot_names(user_agent: str | None) -> frozenset[str]:
    """The names, in lower case, under which robots.txt and robots meta tags address us.

    They are `kgcrawl` and the product token: `mybot` for `MyBot/1.0`, and for `Mozilla/5.0 (compatible; MyBot/1.0)`.
    """
    text = user_agent or PRODUCT
    token = re.search(r"compatible;\s*([\w-]+)", text) or re.search(r"([\w-]+)", text)
    return frozenset({PRODUCT, token[1].lower() if token else PRODUCT})


def basic_login(user: str, password: str) -> str:
    """The value of an Authorization header, in UTF-8 as browsers send it."""
    return "Basic " + b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()


def _checked_contact(contact: str) -> str:
    address = contact.strip().removeprefix("<").removesuffix(">")
    if _has_control_character(address) or not _CONTACT.fullmatch(address):
        raise SettingsError(
            f"--contact {contact!r} is neither an e-mail address nor a web page; "
            "write it as you@example.org or https://example.org/bot"
        )
    return address.replace("(", "%28").replace(")", "%29")  # it stands between brackets


def _has_control_character(text: str) -> bool:
    return any(unicodedata.category(character) in ("Cc", "Cs") for character in text)
