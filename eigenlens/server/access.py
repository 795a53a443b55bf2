"""Who may come in, by which address, and who is asking. Importing this loads neither Dash nor Flask."""

import hashlib
import ipaddress
import json
import re
import secrets
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from eigenlens.core.errors import InputError
from eigenlens.core.files import atomic_write
from eigenlens.core.messages import message
from eigenlens.server.network import network_address

CODE_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that can be misread from the back of a room
CODE_LENGTH, SHORTEST_CODE = 10, 8


class Caller(NamedTuple):
    user_id: str
    runs_the_server: bool
    """They have shown the owner's key."""


class Secrets(NamedTuple):
    code: str
    owner_key: str


NOBODY = Caller("", False)
caller = ContextVar("caller", default=NOBODY)
"""Set at the start of each request."""


@dataclass(frozen=True, kw_only=True)
class AccessConfig:
    host: str
    """The address that the server listens on."""
    port: int
    public_url: str | None = None
    """Where others reach it, when a proxy or a container is in between. It ends in a slash."""
    code: str | None = None
    owner_key: str = field(default="", repr=False)
    """It proves to be the person whose account runs the server."""
    embedded: bool = False
    """The page is shown inside a notebook."""

    @property
    def shared(self) -> bool:
        return self.public_url is not None or not is_loopback(self.host)

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url or "/").path

    @property
    def local_url(self) -> str:
        return self._url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host))

    def url_for_others(self, asked_host: str = "localhost") -> str:
        """`asked_host` is the Host header of a request that arrived, which shows that it works."""
        if self.public_url:
            return self.public_url
        if not is_loopback(urlsplit(f"//{asked_host}").hostname or ""):
            return f"http://{asked_host}/"
        network = network_address() if self.host in ("0.0.0.0", "::") else None
        return self._url(network) if network else self.local_url

    def with_code(self, url: str) -> str:
        return f"{url}{'&' if '?' in url else '?'}{urlencode({'code': self.code})}" if self.code else url

    def _url(self, host: str) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{self.prefix}"


def user_id() -> str:
    """The browser behind the current request, as uploads name their owner. Empty outside a request."""
    return caller.get().user_id


def runs_the_server() -> bool:
    return caller.get().runs_the_server


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def kept_secrets(home: Path) -> Secrets:
    """They outlast a restart, so that open pages and links go on."""
    file = home / "secrets.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(file.read_text(encoding="utf-8"))
        return Secrets(checked_code(kept["code"]), kept["owner_key"])
    code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
    fresh = Secrets(code, secrets.token_urlsafe(24))
    # On a disk that cannot be written to, they last until the server stops.
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(file) as new:
            new.touch(0o600)
            new.write_text(json.dumps(fresh._asdict()), encoding="utf-8")
    return fresh


def checked_code(code: str) -> str:
    if len(code.strip()) < SHORTEST_CODE:
        problem = message(
            "An access code needs at least {count} characters, or it could be guessed.", count=SHORTEST_CODE
        )
        raise InputError(problem)
    return code.strip()


def checked_url(url: str) -> str:
    parts = re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?((?:/[\w.~@-]+)*)/?", url, re.ASCII)
    if parts is None:
        problem = message(
            "“{url}” cannot be the public address. Give one like https://example.org/eigenlens/.", url=url
        )
        raise InputError(problem)
    scheme, host, port, path = parts.groups("")
    usual = (scheme, port) in (("http", ":80"), ("https", ":443"))
    return f"{scheme}://{host.lower()}{'' if usual else port}{path}/"
