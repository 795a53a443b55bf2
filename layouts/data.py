"""The Data view."""

from dash import html

from eigenlens.layouts.controls import Node


def section() -> Node:
    return html.Section(className="view data")


def settings() -> Node:
    """The left pane's part of this view."""
    return None
