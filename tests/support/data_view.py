"""Small tables to upload, and the parts of the Data view."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def measurements(rows=30):
    values = np.random.default_rng(0).normal([5, 50, 900, 20], [1, 9, 90, 4], (rows, 4)).round(2)
    table = pd.DataFrame(values, columns=["width", "depth", "mass", "height"])
    return table.assign(kind=np.resize(["ash", "elm", "oak"], rows))


def saved(folder, table, name="table.csv", **options):
    table.to_csv(folder / name, index=False, **options)
    return folder / name


def heads(visitor):
    return visitor.page.locator(".column-head")


def cells(visitor, column):
    """Those in sight. Column 0 holds the rows' names or numbers."""
    return visitor.page.locator(f"#data-table .ag-cell[aria-colindex='{column + 1}']")


def expect_cells(visitor, column, first):
    for row, text in enumerate(first):
        cell = visitor.page.locator(f"#data-table [row-index='{row}'] [aria-colindex='{column + 1}']")
        expect(cell).to_have_text(text, timeout=30_000)


def tick(visitor, name, *modifiers):
    visitor.page.get_by_role("checkbox", name=name, exact=True).click(modifiers=modifiers)


def expect_ticked(visitor, names):
    expect(visitor.page.locator(".feature-line:has(:checked) span")).to_have_text(names)
