"""Dash's HTML components, as the plain descriptions that the browser is sent.

`html.Div(children, **props)` reads as in Dash, whose own classes took two fifths of a scene's time to build.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

Node = Any
"""A component, a text, a message, or a list of these."""


def component(namespace: str, kind: str, /, children: Node = None, **props: Any) -> Node:
    if children is not None:
        props["children"] = children
    return {"namespace": namespace, "type": kind, "props": props}


def __getattr__(tag: str) -> Callable[..., Node]:
    if not tag[0].isupper():
        raise AttributeError(tag)
    return partial(component, "dash_html_components", tag)
