"""The Share menu: the link, the way in for others, and the visitor's own files."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from eigenlens.core.messages import Message, listing, plural, text
from eigenlens.datasets.allowance import Allowance
from eigenlens.datasets.uploads import Upload
from eigenlens.layouts import html
from eigenlens.layouts.controls import Node, attributes, button, menu, pane
from eigenlens.layouts.link import OF_THE_TABLE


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
    return menu("share", text("Share"), pane("share-menu", **phrases))


def keeping(days: float) -> Node:
    period = _period(days * 24)
    return html.P(
        text("Uploads are private, and kept for {period}.", period=period), className="help keeping"
    )


def contents(
    private: Sequence[Upload], own: Sequence[Upload], allowance: Allowance, invitation: Invitation | None
) -> Node:
    """`private` are the visitor's files that the link needs and that are not shared yet."""
    return [
        _this_view(private, invitation is not None),
        _others(invitation),
        _own_files(own, allowance) if own else None,
    ]


def _this_view(private: Sequence[Upload], others_can_join: bool) -> Node:
    if private:
        about = text(
            "Only this browser can open {names}. Sharing lets anyone here who has the link see and export "
            "the whole table, with the link’s lists of rows and columns.",
            names=listing(text("“{name}”", name=each.name) for each in private),
        )
    elif others_can_join:
        about = text("The link opens this very view for anyone who has joined.")
    else:
        about = text("The link opens this very view, on this computer.")
    label = text("Share and copy link") if private else text("Copy link")
    copy = _deed(label, "share", className="pill main")
    outcome = html.Span(className="outcome", role="status")
    return html.Section(
        [html.Div([copy, outcome], className="row"), html.P(about, className="help")], key="view"
    )


def _others(invitation: Invitation | None) -> Node:
    heading = html.H2(text("Invite others"))
    if invitation is None:
        how = text("To let a class or a lab join, start Eigenlens again with this after the command:")
        command = html.Code("--host 0.0.0.0")
        return html.Section([heading, html.P(how, className="help"), command], key="others")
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
        [picture, html.Div([*facts, _deed(text("Close"), "close")])],
        className="poster",
        **attributes(aria_label=text("Join link")),
    )
    tools = [_deed(text("Show large"), "project"), _deed(text("Copy"), "invite", data_link=invitation.link)]
    beside = html.Div([*facts, html.Div(tools, className="row")])
    return html.Section([heading, html.Div([picture, beside], className="invitation"), poster], key="others")


def _own_files(own: Sequence[Upload], allowance: Allowance) -> Node:
    if allowance.megabytes:
        used = _size(sum(each.size for each in own if each.expires))
        about = text("{used} of your {limit:,} MB in use.", used=used, limit=allowance.megabytes)
    else:
        about = text("Copies, kept on this computer until you delete them.")
    files = html.Ul([_file(each) for each in reversed(own)])
    return html.Section([html.H2(text("Your files")), files, html.P(about, className="help")], key="files")


def _file(upload: Upload) -> Node:
    facts = [_size(upload.size), text("shared") if upload.shared else text("private")]
    if upload.expires:
        facts.append(text("deleted in {period}", period=_period((upload.expires - time.time()) / 3600)))
    name = button(upload.name, "dataset", upload.id, clears=OF_THE_TABLE, className="name", title=upload.name)
    which = {"data_upload_id": upload.id}
    unshare = _deed(text("Stop sharing"), "unshare", className="link", **which) if upload.shared else None
    delete = _deed(
        text("Delete"),
        "delete",
        aria_label=text("Delete {name}", name=upload.name),
        **which,
    )
    return html.Li([name, delete, html.P([" · ".join(facts), unshare], className="help")], key=upload.id)


def _deed(label: str, deed: str, className: str = "pill", **more: object) -> Node:
    described = attributes(data_action="sharing", data_deed=deed, **more)
    return html.Button(label, type="button", className=className, **described)


def _period(hours: float) -> Message:
    if hours > 47 or round(hours) == 24:
        return plural("{count} day", "{count} days", round(hours / 24))
    return plural("{count} hour", "{count} hours", max(1, round(hours)))


def _size(size: int) -> str:
    if size < 2**20:
        return text("{size:,} kB", size=math.ceil(size / 2**10))
    return text("{size:,.1f} MB", size=size / 2**20)
