"""The options that change a picture, each declared once: its key in the link, default, range and help."""

from __future__ import annotations

from eigenlens.analysis.clusters.options import CLUSTERING
from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Choice, Name, Names, Number, Parameter, Switch
from eigenlens.core.rows import Rows

AXES = ("x", "y", "z")
AXIS_KEYS = (*AXES, "dims")
GROUP = "group."
"""What the keys of the named groups start with."""
NAME = "name."
"""The same for the names of components: `name.1=Extraversion`."""
NEW_ROWS = "new_rows"
"""The key of a second table, whose rows are placed in the picture."""
LONGEST_NAME = 60
BY_GROUPS, BY_CLUSTERS, BY_ERROR = "@groups", "@clusters", "@error"
"""The values of `color` that stand for the named groups, the clusters, and each point's own error."""

SHOW = Choice(
    name="show",
    label=message("Show"),
    help=message("What the main pane shows."),
    default="projection",
    options={
        "projection": message("Projection"),
        "raw": message("Raw data"),
        "heatmap": message("Heatmap"),
        "traces": message("Traces"),
        "spectra": message("Spectra"),
        "loadings": message("Loadings"),
        "outliers": message("Outliers"),
        "contributions": message("Contributions"),
        "dendrogram": message("Dendrogram"),
        "tables": message("Tables"),
        "rows": message("Selected rows"),
    },
)
EXPLAIN = Choice(
    name="explain",
    label=message("Explain"),
    help=message("The question that the right pane answers."),
    default="axes",
    options={"axes": message("Axes"), "groups": message("Groups"), "outliers": message("Outliers")},
)
DIMS = Choice(
    name="dims",
    label=message("Dimensions"),
    help=message("Flat, or in space."),
    options={"2": message("2D"), "3": message("3D")},
)
EDGES = Switch(name="edges", label=message("Edges"), help=message("Draw the neighbour graph."))
STRETCH = Switch(
    name="stretch", label=message("Stretch the axes"), help=message("Fill the pane. Distances then mislead.")
)
ARROWS = Choice(
    name="arrows",
    label=message("Arrows"),
    help=message("Which way each feature grows."),
    default="none",
    options={"none": message("None"), "biplot": message("Biplot"), "circle": message("Correlation circle")},
)
CATEGORIES = Choice(
    name="categories",
    label=message("Categories or species"),
    help=message("Where the features lie among the rows."),
    default="over",
    options={"over": message("Over the rows"), "alone": message("Alone"), "none": message("Hidden")},
)
STRONGEST = Number(
    name="strongest",
    label=message("How many"),
    help=message("Those that contribute most to these axes."),
    default=30,
    minimum=1,
    maximum=1000,
    integer=True,
    slider=(1, 80),
)
SUPPLEMENTARY = Names(
    name="supplementary",
    label=message("Other columns"),
    help=message("Columns that are no features, as arrows and centres: their names, or true for all."),
)
ELLIPSES = Switch(
    name="ellipses", label=message("95% ellipses"), help=message("Where 95% of a normal group would lie.")
)
NAMES = Switch(name="names", label=message("Point names"), help=message("As many as fit. Zoom in for more."))
CENTRES = Switch(
    name="centres",
    label=message("Group names"),
    help=message("Name the groups on the plot, where there is room."),
    default=None,
)
SHAPE = Name(name="shape", label=message("Shape"), help=message("A second grouping, of up to eight groups."))
POINT_SIZE = Number(
    name="point_size",
    label=message("Point size"),
    help=message("In pixels across."),
    minimum=1,
    maximum=30,
    slider=(1, 16),
)
OPACITY = Number(
    name="opacity",
    label=message("Opacity"),
    help=message("Lower it to see where points pile up."),
    minimum=0.02,
    maximum=1,
    slider=(0.02, 1),
)
PALETTE = Choice(
    name="palette",
    label=message("Palette"),
    help=message("The colours of groups and of numbers."),
    default="standard",
    options={
        "standard": message("Standard"),
        "colourblind": message("Colour-blind safe"),
        "vivid": message("Vivid"),
        "muted": message("Muted"),
        "viridis": message("Viridis"),
        "cividis": message("Cividis (colour-blind safe)"),
        "plasma": message("Plasma"),
        "blue-red": message("Blue to red"),
    },
)
SELECTED = Rows(name="selected", label=message("Selection"), help=message("The selected rows."))
POINT = Number(
    name="point",
    label=message("Row"),
    help=message("The row that is open."),
    minimum=1,
    integer=True,
    slider=(1, 1),
)
REBUILD = Number(
    name="k",
    label=message("Rebuilt from"),
    help=message("How many components rebuild the open row."),
    minimum=1,
    integer=True,
    slider=(1, 64),
)
LEVEL = Number(
    name="level",
    label=message("Level"),
    help=message("The share of ordinary rows that lie within each limit for outliers."),
    default=0.99,
    minimum=0.8,
    maximum=0.999999,
    slider=(0.9, 0.999),
)
LEFT_OUT = Switch(
    name="left_out",
    label=message("Show the rows left out"),
    help=message("Place them as new rows, without refitting."),
)
FIND = Name(
    name="find",
    label=message("Find a row"),
    help=message("Words in any column, a row’s number, or a test such as age > 60."),
)
BY = Name(
    name="by",
    label=message("Groups"),
    help=message("The column whose groups are compared: by markers, the heatmap and PERMANOVA."),
)
LINES = Choice(
    name="lines",
    label=message("Lines"),
    help=message("What the heatmap’s lines are."),
    default="grouped",
    options={"grouped": message("Rows by group"), "rows": message("Rows"), "groups": message("Group means")},
)
MOST_FEATURES = Number(
    name="most_features",
    label=message("Features"),
    help=message("The most features that the heatmap shows. Default: all of up to 50, or else 30."),
    minimum=2,
    maximum=500,
    integer=True,
    slider=(2, 500),
)
DISPLAY: tuple[Parameter, ...] = (
    *(SHOW, DIMS, EDGES, STRETCH, ARROWS, ELLIPSES, NAMES, CENTRES, SHAPE, SELECTED, POINT, REBUILD, FIND),
    *(LEVEL, LEFT_OUT),
    *CLUSTERING,
    *(BY, LINES, MOST_FEATURES),
    *(EXPLAIN, CATEGORIES, STRONGEST, SUPPLEMENTARY, POINT_SIZE, OPACITY, PALETTE),
    *(
        Name(name=name, label=Message(name), help=Message(name))
        for name in ("color", "focus", "table", *AXES)
    ),
)
OPTIONS = (
    *("color", "shape", *AXIS_KEYS, "arrows", "ellipses", "names", "centres", "edges", "stretch"),
    *("level", "left_out", NEW_ROWS),
    *(each.name for each in CLUSTERING),
    *("by", "lines", "most_features"),
    *("categories", "strongest", "supplementary", "component_names", "point_size", "opacity", "palette"),
)
"""What Python's figures and files take."""
