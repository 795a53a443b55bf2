"""The flags of `project` and `compare`. They and their help come from the parameter declarations."""

import argparse
from collections import defaultdict
from dataclasses import replace

from eigenlens.analysis.clusters.options import CLUSTERING
from eigenlens.analysis.display_options import (
    BY,
    CATEGORIES,
    CENTRES,
    LEFT_OUT,
    LEVEL,
    LINES,
    MOST_FEATURES,
    NAMES,
    OPACITY,
    PALETTE,
    POINT_SIZE,
    STRONGEST,
    SUPPLEMENTARY,
)
from eigenlens.analysis.recipes import METHOD, SEED
from eigenlens.core.messages import text
from eigenlens.core.parameters import Choice, Names, Number, Parameter, Switch
from eigenlens.core.rows import Rows
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.options import PREPARATION, READING
from eigenlens.exports.formats import FORMATS
from eigenlens.figures.printing.image_size import HEIGHT, WIDTH
from eigenlens.reducers.methods import methods


def add_project_flags(parser: argparse.ArgumentParser) -> None:
    _add_flag(parser, METHOD, _describe(replace(METHOD, default=None)))
    _add_output_flags(parser.add_argument_group(text("the output")))
    _add_cluster_flags(parser.add_argument_group(text("finding clusters")))
    _add_outlier_flags(parser.add_argument_group(text("outliers and new rows")))
    _add_table_flags(parser)
    _add_method_flags(parser.add_argument_group(text("the methods’ parameters")))


def add_compare_flags(parser: argparse.ArgumentParser) -> None:
    which = text("Some of {names}. Default: all.", names=", ".join(methods()))
    parser.add_argument("--methods", metavar="A,B", help=which)
    _add_table_flags(parser)


def _add_table_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help=text("a file, or one of {names}", names=", ".join(BUILTINS))
    )
    reading = parser.add_argument_group(text("reading the table (guessed unless given)"))
    reading.add_argument("--annotations", metavar="FILE", help=text("A second table, joined by row name."))
    _add_flags(parser, SEED)
    _add_flags(reading, *READING)
    _add_flags(parser.add_argument_group(text("preparing it, in this order")), *PREPARATION)


def _add_output_flags(group: argparse._ActionsContainer) -> None:
    where = text(
        "Write here, not CSV to standard output. The ending picks the format: {endings}.",
        endings=" ".join(FORMATS),
    )
    group.add_argument("--output", "-o", metavar="FILE", help=where)
    scores = text("Print the quality scores and the method’s statistics to standard error.")
    group.add_argument("--scores", action="store_true", help=scores)
    which = text(
        "For an image: projection (the default), heatmap, scree, cumulative, outliers, "
        "dendrogram, spectra, loadings or contributions."
    )
    group.add_argument("--figure", metavar="NAME", default="projection", help=which)
    which = text(
        "Write this table as CSV, in place of the coordinates: markers, or another of the Tables pane."
    )
    group.add_argument("--table", dest="result_table", metavar="NAME", help=which)
    group.add_argument("--color", metavar="NAME", help=text("The column to colour by. Default: the label."))
    for axis in "xyz":
        shown = text("The component on the {axis} axis. Every format then holds it.", axis=axis)
        group.add_argument(f"--{axis}", metavar="N", help=shown)
    group.add_argument("--dims", metavar="N", help=text("2, or 3 for three axes."))
    group.add_argument(
        "--component-names", metavar="A,B", help=text("Names for the components or factors, in order.")
    )
    _add_flags(group, BY, LINES, MOST_FEATURES)
    _add_flags(group, PALETTE, POINT_SIZE, OPACITY, CENTRES)
    _add_flags(group, CATEGORIES, STRONGEST, SUPPLEMENTARY, NAMES, WIDTH, HEIGHT)


def _add_outlier_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--outliers", action="store_true", help=text("Add each row’s T² and Q, and whether it is an outlier.")
    )
    new_rows = text("A second table, whose rows are placed without refitting and checked for outliers.")
    group.add_argument("--new-rows", metavar="FILE", help=new_rows)
    _add_flags(group, LEFT_OUT, LEVEL)


def _add_cluster_flags(group: argparse._ActionsContainer) -> None:
    _add_flags(group, *CLUSTERING)
    names = text("Names for the clusters, in order. Two of one name are merged.")
    group.add_argument("--cluster-names", metavar="A,B", help=names)


def _add_method_flags(group: argparse._ActionsContainer) -> None:
    declared: dict[str, Parameter] = {}
    users: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for method in methods().values():
        for parameter in method.parameters:
            declared.setdefault(parameter.name, parameter)
            users[parameter.name][_describe(parameter)].append(method.name)
    for name, meanings in users.items():
        lines = (f"[{', '.join(names)}] {meaning}" for meaning, names in meanings.items())
        _add_flag(group, declared[name], " ".join(lines))


def _add_flags(group: argparse._ActionsContainer, *parameters: Parameter) -> None:
    for parameter in parameters:
        _add_flag(group, parameter, _describe(parameter))


def _add_flag(group: argparse._ActionsContainer, parameter: Parameter, description: str) -> None:
    flag, description = f"--{parameter.name.replace('_', '-')}", description.replace("%", "%%")
    if isinstance(parameter, Switch):
        group.add_argument(flag, action=argparse.BooleanOptionalAction, help=description)
    else:
        value = (
            "N" if isinstance(parameter, Number) else "A,B" if isinstance(parameter, Names | Rows) else "NAME"
        )
        group.add_argument(flag, metavar=value, help=description)


def _describe(parameter: Parameter) -> str:
    sentences = [str(parameter.help)]
    if isinstance(parameter, Choice):
        sentences.append(text("One of {names}.", names=", ".join(parameter.options)))
    if isinstance(parameter, Choice | Number) and isinstance(parameter.default, str | int | float):
        sentences.append(text("Default: {value}.", value=parameter.format(parameter.default)))
    return " ".join(sentences)
