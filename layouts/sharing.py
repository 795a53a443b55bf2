"""A menu in the header."""

from eigenlens.layouts.controls import Node


def header_menu() -> Node:
    return None
