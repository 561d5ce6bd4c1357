"""How kgcrawl introduces itself: its name, and a login."""

import re
import unicodedata
from base64 import b64encode

from kgcrawl.errors import SettingsError
from kgcrawl.version import __version__

PRODUCT = "kgcrawl"


def default_user_agent() -> str:
    return f"{PRODUCT}/{__version__} (focused crawler)"


def checked_user_agent(user_agent: str) -> str:
    """The user agent without spaces around it, if it can stand in a header."""
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in user_agent):
        raise SettingsError(f"the user agent {user_agent!r} holds a control character; give it as one line of text")
    if not user_agent.strip():
        raise SettingsError("the user agent is empty; name your crawler, as in 'mybot/1.0 (me@example.org)'")
    return user_agent.strip()


def product_token(user_agent: str) -> str:
    """What robots.txt calls us: `mybot` for `MyBot/1.0`, and for `Mozilla/5.0 (compatible; MyBot/1.0)` too."""
    named = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return named[1].lower() if named else PRODUCT


def basic_login(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
