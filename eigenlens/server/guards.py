"""Checks each request, and tells the browser what the page may do."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, g, jsonify, render_template_string, request
from werkzeug.utils import redirect

from eigenlens.callbacks.http import language_of_page
from eigenlens.core.messages import Message, message, text, use_language
from eigenlens.server.access import NOBODY, AccessConfig, Caller, caller, fingerprint, is_loopback

USER_COOKIE, CODE_COOKIE, OWNER_COOKIE = "eigenlens_visitor", "eigenlens_code", "eigenlens_owner"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
MOST_JSON_BYTES = 128 * 2**20

OTHER_HOST = message(
    "Eigenlens does not answer under this address. If it is the right one, start Eigenlens with --public-url."
)
NO_CODE = message("This server asks for an access code. Open the join link, or type its code here.")
WRONG_CODE = message("That is not this server’s access code. Check it, or open the join link.")
CODE_CHANGED = message("This server now asks for another access code. Reload the page to enter it.")

REFUSAL = """<!DOCTYPE html>
<html lang="{{ language }}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>Eigenlens</title>
<style>
main { max-width: 22em; margin: 20vh auto; padding: 0 1.5em; font: 16px/1.5 system-ui, sans-serif }
form { display: flex; gap: .5em }
input, button { min-width: 0; padding: .5em .9em; border: 1px solid #8888; border-radius: 6px; font: inherit }
input { flex: 1 }
button { border: 0; background: #2563d9; color: white }
</style>
<main>
<h1>Eigenlens</h1>
<p>{{ problem }}</p>
{% if label %}<form>
{% for key, value in link %}<input type="hidden" name="{{ key }}" value="{{ value }}">{% endfor %}
<input name="code" aria-label="{{ label }}" placeholder="{{ label }}"
  autocapitalize="none" required autofocus>
<button>{{ join }}</button>
</form>{% endif %}
</main>
</html>"""


def guard(server: Flask, access: AccessConfig, script_hashes: Iterable[str]) -> None:
    policy = _policy(access, script_hashes)
    server.config["MAX_CONTENT_LENGTH"] = MOST_JSON_BYTES  # uploads never pass through Flask
    # A notebook shows the page in a frame of another site, where browsers keep no cookies.
    in_the_notebook = secrets.token_urlsafe(24)
    server.wsgi_app = _under_prefix(server.wsgi_app, access.prefix)  # type: ignore[assignment]

    @server.before_request
    def check() -> Response | None:
        g.cookies = {}
        caller.set(NOBODY)
        if not _known_host(access) or _from_another_site(access):
            return _refuse(OTHER_HOST)
        if request.path == "/healthz":
            return None
        if access.code and _same(request.args.get("code", "").strip().lower(), access.code.lower()):
            g.cookies[_code_cookie(access)] = fingerprint(access.code)
        elif not has_code(access, request.cookies):
            return _refuse(WRONG_CODE if "code" in request.args else NO_CODE, asks_for_code=True)
        _recognise(access, in_the_notebook)
        return None

    @server.after_request
    def instruct_the_browser(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers.setdefault("Cache-Control", "no-store")
        public = urlsplit(access.public_url or "")
        secure = public.scheme == "https" and not is_loopback(_hostname())
        # A cookie in a reply that a proxy keeps would make many users into one.
        for name, value in g.get("cookies", {}).items() if response.cache_control.no_store else ():
            response.set_cookie(
                name, value, COOKIE_SECONDS, path=access.prefix, secure=secure, httponly=True, samesite="Lax"
            )
        return response


def has_code(access: AccessConfig, cookies: Mapping[str, str]) -> bool:
    return access.code is None or _same(cookies.get(_code_cookie(access), ""), fingerprint(access.code))


def _recognise(access: AccessConfig, in_the_notebook: str) -> None:
    """Each load of the page renews its cookies."""
    secret = request.cookies.get(USER_COOKIE, "")
    if not re.fullmatch(r"[\w-]{32}", secret):
        g.cookies[USER_COOKIE] = secrets.token_urlsafe(24)
        secret = in_the_notebook if access.embedded else g.cookies[USER_COOKIE]
    elif request.path == "/":
        g.cookies[USER_COOKIE] = secret
    key = request.args.get("owner") or request.cookies.get(OWNER_COOKIE, "")
    runs_the_server = not access.shared and _same(key, access.owner_key)
    caller.set(Caller(fingerprint(secret), runs_the_server))
    if runs_the_server and request.path == "/":
        g.cookies[OWNER_COOKIE] = key


def _code_cookie(access: AccessConfig) -> str:
    # Cookies ignore ports, and two classes may be served from one machine.
    return f"{CODE_COOKIE}_{access.port}"


def _same(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(fingerprint(given), fingerprint(secret))


def _hostname() -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.host}").hostname or ""
    return ""


def _known_host(access: AccessConfig) -> bool:
    """A page whose own name is made to point here would otherwise count as one of ours."""
    name = _hostname()
    if is_loopback(name) or (access.public_url and name == urlsplit(access.public_url).hostname):
        return True
    if is_loopback(access.host):
        return False
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    own = socket.gethostname().lower()
    # Such a page never has the code's cookie.
    return access.code is not None or name in (own, f"{own}.local", access.host.lower())


def _from_another_site(access: AccessConfig) -> bool:
    """Another site may link to the page, and do nothing else."""
    ours = (request.host, urlsplit(access.public_url or "").netloc or request.host)
    if request.origin and request.origin.partition("://")[2] not in ours:
        return True
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return foreign and request.path.startswith(("/api/", "/_dash"))


def _refuse(problem: Message, asks_for_code: bool = False) -> Response:
    language = language_of_page()
    with use_language(language):
        if request.path.startswith(("/api/", "/_dash-update")):
            response = jsonify(problem=str(CODE_CHANGED if asks_for_code else problem))
        else:
            label = asks_for_code and text("Access code")
            words = {"language": language, "problem": str(problem), "label": label, "join": text("Join")}
            link = [(key, value) for key, value in request.args.items() if key != "code"]
            response = Response(render_template_string(REFUSAL, link=link, **words))
    response.status_code = 403
    return response


def _policy(access: AccessConfig, script_hashes: Iterable[str]) -> str:
    rules = [
        "default-src 'self'",
        # Plotly's WebGL traces compile code of their own; Plotly and AG Grid write styles inline.
        f"script-src 'self' 'unsafe-eval' {' '.join(script_hashes)}",
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "connect-src 'self' data: blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
    ]
    return "; ".join(rules if access.embedded else [*rules, "frame-ancestors 'self'"])


def _under_prefix(application: WSGIApplication, prefix: str) -> WSGIApplication:
    """Answers whether or not the proxy takes the prefix off."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path, query = environ.get("PATH_INFO", ""), environ.get("QUERY_STRING")
        if f"{path}/" == prefix != "/":
            return redirect(f"{prefix}?{query}" if query else prefix)(environ, start_response)
        if path.startswith(prefix):
            environ["PATH_INFO"] = path[len(prefix) - 1 :]
        return application(environ, start_response)

    return answer
