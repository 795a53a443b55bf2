"""What the user is told about the columns that are no features, and when too few are."""

import re
from collections.abc import Mapping

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.notes import Remedy
from eigenlens.core.settings import Settings
from eigenlens.core.table import (
    Role,
    Table,
)
from eigenlens.data.inference.long_tables import long_table_error, pivot_column
from eigenlens.data.limits import FEWEST_FEATURES
from eigenlens.data.options import SEPARATOR
from eigenlens.data.preprocessing.chosen_roles import named_columns
from eigenlens.data.preprocessing.encoding import Encoding
from eigenlens.data.readers.cells import are_whole


def role_notes(
    table: Table, options: Settings, roles: Mapping[str, Role], encoding: Encoding
) -> list[Message]:
    """What the guesses left out, so far as the recipe has not decided otherwise."""
    notes = []
    if encoding.categories and "coding" not in options:
        notes.append(
            message(
                "One-hot encoded {names}: a 0/1 feature for each category.",
                names=listing(encoding.categories),
            )
        )
    if "features" in options:
        return notes
    decided = {*named_columns(table, options, "exclude"), options.get("label")}
    decided.update(*table.embeddings.values())
    numbers, texts = list[str](), list[str]()
    for (name, role), dtype in zip(roles.items(), table.dtypes.values(), strict=True):
        if table.wavelengths and dtype.kind == "f":
            continue
        if role == "annotation" and name not in decided and name not in table.joined:
            (numbers if dtype.kind == "f" else texts).append(name)
        elif (
            role == "label"
            and name not in decided
            and dtype.kind == "f"
            and are_whole(table.column(name).to_numpy())
        ):
            notes.append(message("Took “{name}” for the label, not a feature.", name=name))
    if numbers and options.get("coding") == "mca":
        notes.append(
            message("Numbers take no part in MCA, but can colour it: {names}.", names=listing(numbers))
        )
    elif numbers:
        notes.append(
            message(
                "Not features, being identifiers, groups, totals or annotations: {names}.",
                names=listing(numbers),
            )
        )
    if texts:
        notes.append(message("Not features, being text or dates: {names}.", names=listing(texts)))
    return notes


def check_enough(features: list[str], table: Table, roles: Mapping[str, Role]) -> None:
    if len(features) >= FEWEST_FEATURES:
        return
    if pivot := pivot_column(table.frame, roles):
        raise long_table_error(pivot)
    if table.kind == "categories" and roles == table.roles:
        problem = message("This method needs at least 2 columns of numbers, and the table holds categories.")
        raise InputError(problem, "method", (Remedy(message("Use MCA"), Settings(method="mca")),))
    only = next(iter(roles), str(table.frame.index.name or ""))
    if len(roles) + table.named_rows <= 1 and (sign := re.search("[,;，|]", only)):
        problem = message(
            "Each row stands in a single cell, as “{name}” does. Choose the separator, or split the column "
            "with your spreadsheet’s “Text to Columns” and save it again.",
            name=only[:40],
        )
        split = Remedy(message("Split the rows"), Settings(separator=SEPARATOR.parse(sign[0])))
        raise InputError(problem, remedies=(split,) * ("separator" in table.reading))
    if len(roles) + table.named_rows <= 1 or not roles:
        problem = message(
            "The table has only one column, and a projection needs at least 2. Check the separator."
        )
    elif features:
        problem = message(
            "Only one column, “{name}”, is a feature, and a projection needs at least 2. Include another.",
            name=features[0],
        )
    elif table.numbers:
        problem = message("No column is a feature, and a projection needs at least 2. Include some.")
    else:
        problem = message(
            "No column holds numbers, only text: {names}. Check the separator and the decimal mark, "
            "or include text columns as features.",
            names=listing(roles),
        )
    raise InputError(problem)
