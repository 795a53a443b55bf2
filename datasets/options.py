"""The options of reading and preparing a table. Importing them costs nothing."""

from eigenlens.core.messages import message
from eigenlens.core.parameters import Choice, Name, Names, Parameter, Switch

SCALE = Choice(
    name="scale",
    label=message("Scaling"),
    help=message("Scaling stops features in large units from taking over."),
    options={
        "none": message("Raw"),
        "standard": message("Standardised"),
        "minmax": message("Min–max"),
        "robust": message("Robust"),
    },
)

READING: tuple[Parameter, ...] = (
    Switch(name="transpose", label=message("Features in rows"), help=message("Each column is a sample.")),
)
PREPARATION: tuple[Parameter, ...] = (
    Names(name="features", label=message("Features"), help=message("Use exactly these columns.")),
    Names(name="exclude", label=message("Exclude"), help=message("Leave these columns out."), default=()),
    Name(name="label", label=message("Label"), help=message("The column that names each row’s group.")),
    SCALE,
)
