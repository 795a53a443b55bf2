"""The options of reading and preparing a table. Importing them costs nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from eigenlens.core.kinds import KINDS
from eigenlens.core.messages import message
from eigenlens.core.parameters import Choice, Name, Names, Number, Parameter, Switch
from eigenlens.core.rows import Rows
from eigenlens.core.settings import Settings
from eigenlens.data.column_types import ColumnTypes, Numbers
from eigenlens.data.preprocessing.scale import SCALE as SCALE
from eigenlens.data.preprocessing.steps import STEPS

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|", "wide-comma": "，"}
DECIMAL_MARKS = {"point": ".", "comma": ","}
MOST_SKIPPED = 10_000
BY_KIND = frozenset(name for each in KINDS.values() for name in each.preparation)


@dataclass(frozen=True, kw_only=True)
class _ChoiceWithAliases(Choice):
    aliases: Mapping[str, str]
    """Other spellings of the options, such as ";" for "semicolon"."""

    def parse(self, value: object) -> str:
        return super().parse(self.aliases.get(str(value).casefold(), value))


ENCODING = _ChoiceWithAliases(
    name="encoding",
    label=message("Encoding"),
    help=message("Change it if letters look garbled."),
    options={
        "utf-8": message("UTF-8"),
        "utf-16": message("UTF-16"),
        "utf-16-le": message("UTF-16 LE"),
        "utf-16-be": message("UTF-16 BE"),
        "gb18030": message("Simplified Chinese (GBK)"),
        "cp1252": message("Western (Windows-1252)"),
        "big5": message("Traditional Chinese (Big5)"),
        "cp932": message("Japanese (Shift JIS)"),
        "cp949": message("Korean (Windows-949)"),
        "cp1250": message("Central European (Windows-1250)"),
        "cp1251": message("Cyrillic (Windows-1251)"),
        "mac-roman": message("Western (Mac)"),
    },
    aliases={
        **dict.fromkeys(("utf8", "utf-8-sig"), "utf-8"),
        **dict.fromkeys(("gbk", "gb2312"), "gb18030"),
        **dict.fromkeys(("windows-1252", "latin-1", "latin1", "iso-8859-1"), "cp1252"),
    },
)
SEPARATOR = _ChoiceWithAliases(
    name="separator",
    label=message("Separator"),
    help=message("What stands between the cells of a row."),
    options={
        "comma": message("Comma"),
        "semicolon": message("Semicolon"),
        "tab": message("Tab"),
        "space": message("Spaces"),
        "pipe": message("Vertical bar"),
        "wide-comma": message("Full-width comma"),
    },
    aliases={sign: name for name, sign in SEPARATORS.items()} | {r"\t": "tab"},
)
DECIMAL = _ChoiceWithAliases(
    name="decimal",
    label=message("Decimal mark"),
    help=message("The other mark is taken to separate thousands."),
    options={"point": message("Point (1,234.5)"), "comma": message("Comma (1.234,5)")},
    aliases={sign: name for name, sign in DECIMAL_MARKS.items()},
)
OMIT = Rows(name="omit", label=message("Rows left out"), help=message("Row numbers from 1, such as 4,17-30."))
SIZE = Number(
    name="size",
    label=message("Size"),
    help=message("How many points of a toy dataset to generate."),
    minimum=10,
    maximum=1_000_000,
    integer=True,
    slider=(50, 5000),
    log=True,
)
NOISE = Number(
    name="noise",
    label=message("Noise"),
    help=message("The standard deviation of a toy dataset’s scatter."),
    minimum=0,
    maximum=1000,
    slider=(0, 0.5),
)

TABLE_READING: tuple[Parameter, ...] = (
    Name(
        name="sheet",
        label=message("Sheet"),
        help=message("The sheet, object or layer to read, where the file has several."),
    ),
    ENCODING,
    SEPARATOR,
    DECIMAL,
    Number(
        name="skip",
        label=message("Lines to skip"),
        help=message("The number of lines above the table, such as a title."),
        minimum=0,
        maximum=MOST_SKIPPED,
        integer=True,
        slider=(0, 20),
    ),
    Switch(
        name="header", label=message("Header"), help=message("The first row names the columns."), default=None
    ),
    Switch(
        name="units",
        label=message("Row of units"),
        help=message("The row under the header holds units or years, not data."),
        default=None,
    ),
    Switch(
        name="row_names",
        label=message("Row names"),
        help=message("The first column names the rows."),
        default=None,
    ),
    Switch(
        name="totals",
        label=message("Row of totals"),
        help=message("The table has totals or means, which are left out."),
        default=None,
    ),
    Switch(
        name="transpose",
        label=message("Features in rows"),
        help=message("Each column is a sample, as in a table of genes × samples."),
    ),
    SIZE,
    NOISE,
)
ANNOTATIONS_READING: Mapping[str, Parameter] = {
    each.name: replace(
        each,
        name=f"annotations_{each.name}",
        label=message("{label} (annotations)", label=each.label),
        help=message("For the annotations: {help}", help=each.help),
    )
    for each in TABLE_READING
    if each.name in ("sheet", "encoding", "separator", "decimal", "skip", "header", "units")
}
"""The second table's own options, by the names of the first one's."""
ANNOTATIONS_SHEET = ANNOTATIONS_READING["sheet"]
KIND = Choice(
    name="kind",
    label=message("Kind of table"),
    help=message("It decides the preparation, the distance and the first method."),
    options={name: each.title for name, each in KINDS.items()},
)
TYPES = ColumnTypes(
    name="types",
    label=message("Column types"),
    help=message(
        "Number, category, text, ignore, or answers in order, as in q1,q2:low<mid<high;email:ignore."
    ),
    default=(),
)
MISSING_CODES = Numbers(
    name="missing_codes",
    label=message("Codes for no answer"),
    help=message("Numbers that count as missing, such as 9,99. Empty for none."),
)
PIVOT = Name(
    name="pivot",
    label=message("Pivot"),
    help=message("In a long table, the column whose values become the columns."),
)
COLUMN_READING = (PIVOT, TYPES, MISSING_CODES)
"""These apply to every source."""
READING = (*TABLE_READING, *COLUMN_READING, KIND, *ANNOTATIONS_READING.values())
OBSERVATIONS = Number(
    name="observations",
    label=message("Observations"),
    help=message("How many rows a matrix of correlations came from. The tests of fit need it."),
    minimum=3,
    maximum=1e12,
    integer=True,
    slider=(20, 5000),
    log=True,
)
STEP_PARAMETERS = tuple(each for step in STEPS for each in (step.parameter, *step.details))
PREPARATION: tuple[Parameter, ...] = (
    Names(name="features", label=message("Features"), help=message("Use exactly these columns.")),
    Names(
        name="include",
        label=message("Include"),
        help=message("Use these columns as features too. A text column is one-hot encoded."),
        default=(),
    ),
    Names(name="exclude", label=message("Exclude"), help=message("Leave these columns out."), default=()),
    Name(
        name="label",
        label=message("Label"),
        help=message("The column that names each row’s group. Empty for none."),
    ),
    OMIT,
    OBSERVATIONS,
    *STEP_PARAMETERS,
)


def parse_options(parameters: Iterable[Parameter], options: Mapping[str, object]) -> Settings:
    """The checked values of those that are given and differ from their defaults, or from a kind's."""
    values = ((each, each.parse(options[each.name])) for each in parameters if each.name in options)
    return Settings(
        {each.name: value for each, value in values if value != each.default or each.name in BY_KIND}
    )
