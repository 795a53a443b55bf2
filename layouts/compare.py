"""The Compare view."""

from dash import html

from eigenlens.layouts.controls import Node


def section() -> Node:
    return html.Section(className="view compare")
