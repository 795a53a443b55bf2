"""Picking points."""

from eigenlens.callbacks.visit import Command

COMMANDS: dict[str, Command] = {}
