"""The choice of table: the user's own come first, and the examples step back for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from dash import get_relative_path, html

from eigenlens.core.messages import Message, plural, text
from eigenlens.data.builtin import BUILTINS
from eigenlens.layouts.components.controls import Option, button, radios
from eigenlens.layouts.components.frames import menu
from eigenlens.server.url_state import OPEN

EXAMPLES = ("iris", "digits", "swiss_roll", "wine", "circles")
MOST_OWN, EXAMPLES_BESIDE_OWN = 3, 4


@dataclass(frozen=True)
class Tile:
    title: Message | str
    help: Message | str


def gallery(tiles: Mapping[str, Tile], chosen: str) -> html.Div:
    """A few tables are in sight, the chosen one among them. The rest wait in a menu, undrawn."""
    files = [name for name in tiles if name not in BUILTINS]
    own, examples = files[-MOST_OWN:], list(EXAMPLES[: EXAMPLES_BESIDE_OWN if files else None])
    if chosen in tiles and chosen not in (*own, *examples):
        own, examples = (
            (own, [*examples[:-1], chosen]) if chosen in BUILTINS else ([chosen, *own[1:]], examples)
        )
    others = [
        html.Div(
            button(str(tiles[name].title), OPEN, name, className="face", title=tiles[name].help),
            className=None if name in BUILTINS else "own",
            style={"--thumbnail": _thumbnail(name)},
        )
        for name in dict.fromkeys([*files, *tiles])
        if name not in (*own, *examples)
    ]
    more = menu("more-datasets", str(plural("{count} more", "{count} more", len(others))), others)
    parts = [
        _in_sight(tiles, own, chosen, text("Your tables"), "own") if own else None,
        _in_sight(tiles, examples, chosen, text("Dataset"), "examples", more),
    ]
    return html.Div(parts, className="gallery")


def _in_sight(
    tiles: Mapping[str, Tile], names: Sequence[str], chosen: str, label: str, place: str, *more: html.Details
) -> html.Div:
    choices = [
        Option(value=name, label=str(tiles[name].title), title=str(tiles[name].help)) for name in names
    ]
    # The style sheet hands each radio button its picture, since a label made of components is drawn late.
    pictures = {f"--thumbnail-{number}": _thumbnail(name) for number, name in enumerate(names, 1)}
    group = radios(OPEN, choices, chosen, label, "in-sight", place=place)
    return html.Div([group, *more], className=place, style=pictures)


def _thumbnail(name: str) -> str:
    return f'url("{get_relative_path("/api/thumbnail/")}{quote(name)}")'
