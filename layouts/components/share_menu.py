"""The Share menu: the link, the way in for others, and the visitor's own files."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dash import dcc, html

from eigenlens.core.messages import Message, listing, plural, text
from eigenlens.layouts.components.controls import Node, action, attributes, button
from eigenlens.layouts.components.frames import menu, pane
from eigenlens.server.uploads.quota import Quota
from eigenlens.server.uploads.store import SECONDS_TO_RESTORE, Upload
from eigenlens.server.url_state import OPEN

Deed = Literal["share", "copy", "unshare", "delete", "restore", "erase"]
LETTERS_ON_A_BUTTON = 26


@dataclass(frozen=True)
class Invitation:
    address: str
    link: str
    """The address with the code."""
    code: str | None


def header_menu() -> Node:
    phrases = attributes(
        data_copied=text("Link copied."),
        data_invited=text("Join link copied."),
        data_uncopied=text("The browser did not allow copying."),
    )
    failure = html.P(id="share-failure", className="failure", role="alert")
    stores = [dcc.Store(id=f"share-{each}") for each in ("look", "deed", "done")]
    return menu("share", text("Share"), [pane("share-menu", tabIndex=-1, **phrases), failure, *stores])


def keeping(days: float) -> html.P:
    period = _period(days * 24)
    return html.P(
        text("Uploads are private, and kept for {period}.", period=period), className="help keeping"
    )


def contents(
    link: str,
    private: Sequence[Upload],
    ignored: Sequence[str],
    own: Sequence[Upload],
    quota: Quota,
    invitation: Invitation | None,
) -> list[Node]:
    """`private` are the visitor's files that the link needs and that are not shared yet."""
    return [
        _as_a_copy(ignored, bool(private)) if ignored else _this_view(link, private, invitation is not None),
        _others(invitation),
        _own_files(own, quota) if own else None,
    ]


def _this_view(link: str, private: Sequence[Upload], others_can_join: bool) -> html.Section:
    """It has one height in every state, so that the files below stay where they are."""
    if private:
        about = text("This copies the link. Anyone here who has it can then see and export the whole table.")
    elif others_can_join:
        about = text("The link opens this very view for anyone who has joined.")
    else:
        about = text("The link opens this very view, on this computer.")
    names = listing(
        text("“{name}”", name=_cut(each.name, LETTERS_ON_A_BUTTON // len(private))) for each in private
    )
    copy = _deed(
        text("Share {names}", names=names) if private else text("Copy link"),
        "share",
        *private,
        className="pill main",
        data_action="share",
        data_link=link,
        title=listing(each.name for each in private) if private else None,
    )
    outcome = html.Span(id="share-outcome", className="outcome", role="status")
    return html.Section(
        [html.Div([copy, outcome], className="row"), html.P(about, className="help")],
        className="this-view",
    )


def _as_a_copy(ignored: Sequence[str], private: bool) -> html.Section:
    label = text("Share a copy without “{name}”", name=_cut(", ".join(ignored), LETTERS_ON_A_BUTTON * 2 // 3))
    if private:
        about = text("Your own file stays private. The copy opens here, and you can then copy its link.")
    else:
        about = text("Your own file is still shared, with all its columns. Stop sharing it below.")
    copy = _deed(label, "copy", className="pill main", title=listing(ignored))
    return html.Section(
        [html.Div(copy, className="row"), html.P(about, className="help")], className="this-view"
    )


def _cut(name: str, letters: int) -> str:
    """Files often differ only in their endings."""
    half = (letters - 1) // 2
    return name if len(name) <= letters else f"{name[:half]}…{name[-half:]}"


def _others(invitation: Invitation | None) -> html.Section:
    heading = html.H2(text("Invite others"))
    if invitation is None:
        how = text("To let a class or a lab join, start Eigenlens again with this after the command:")
        command = html.Code("--host 0.0.0.0")
        return html.Section([heading, html.P(how, className="help"), command])
    import segno

    # Black on white in both themes, since not every scanner reads the reverse.
    image = segno.make_qr(invitation.link, error="m").svg_data_uri(border=3, light="white", omitsize=True)
    picture = html.Img(src=image, alt=text("QR code of the join link"))
    facts = [
        html.P(invitation.address.removesuffix("/"), className="address"),
        html.P(text("Access code"), className="help") if invitation.code else None,
        html.P(invitation.code, className="code") if invitation.code else None,
    ]
    poster = html.Dialog(
        [picture, html.Div([*facts, action("closePoster", text("Close"), "pill")])],
        className="poster",
        **attributes(aria_label=text("Join link")),
    )
    invite = attributes(data_action="invite", data_link=invitation.link)
    tools = [
        action("showPoster", text("Show large"), "pill"),
        html.Button(text("Copy"), className="pill", **invite),
    ]
    beside = html.Div([*facts, html.Div(tools, className="row")])
    return html.Section([heading, html.Div([picture, beside], className="invitation"), poster])


def _own_files(own: Sequence[Upload], quota: Quota) -> html.Section:
    if quota.megabytes:
        used = _size(sum(each.size for each in own if each.expires and each.deleted is None))
        about = text("{used} of your {limit:,} MB in use.", used=used, limit=quota.megabytes)
    else:
        about = text("Copies, kept on this computer until you delete them.")
    files = html.Ul(
        [_file(each) if each.deleted is None else _deleted(each, each.deleted) for each in reversed(own)]
    )
    return html.Section([html.H2(text("Your files")), files, html.P(about, className="help")])


def _file(upload: Upload) -> html.Li:
    facts = [_size(upload.size), text("shared") if upload.shared else text("private")]
    if upload.expires:
        facts.append(text("deleted in {period}", period=_period((upload.expires - time.time()) / 3600)))
    name = button(upload.name, OPEN, upload.id, className="name", title=upload.name)
    unshare = _deed(text("Stop sharing"), "unshare", upload, className="link") if upload.shared else None
    delete = _deed(text("Delete"), "delete", upload, aria_label=text("Delete {name}", name=upload.name))
    return html.Li([name, delete, html.P([" · ".join(facts), unshare], className="help")], tabIndex=-1)


def _deleted(upload: Upload, when: float) -> html.Li:
    """It keeps its place, and has no button where Delete was: a second tap must meet nothing."""
    minutes = max(1, round((when + SECONDS_TO_RESTORE - time.time()) / 60))
    choices: list[Node] = [
        str(plural("{count} minute left", "{count} minutes left", minutes)),
        _deed(
            text("Bring back"),
            "restore",
            upload,
            className="link",
            aria_label=text("Bring back {name}", name=upload.name),
        ),
        _deed(
            text("Erase now"),
            "erase",
            upload,
            className="link",
            aria_label=text("Erase {name} now", name=upload.name),
        ),
    ]
    return html.Li(
        [
            html.Span(upload.name, className="name", title=upload.name),
            html.Span(text("Deleted"), className="pill"),
            html.P(text("Erased for good.") if upload.expired else choices, className="help"),
        ],
        className="deleted",
        tabIndex=-1,
    )


def _deed(label: str, deed: Deed, *uploads: Upload, className: str = "pill", **more: object) -> html.Button:
    id = {"deed": deed, "uploads": " ".join(each.id for each in uploads)}
    return html.Button(label, id=id, type="button", className=className, **attributes(**more))


def _period(hours: float) -> Message:
    if hours > 47 or round(hours) == 24:
        return plural("{count} day", "{count} days", round(hours / 24))
    return plural("{count} hour", "{count} hours", max(1, round(hours)))


def _size(size: int) -> str:
    if size < 2**20:
        return text("{size:,} kB", size=math.ceil(size / 2**10))
    return text("{size:,.1f} MB", size=size / 2**20)
