"""Where preparation differs under a `coding`, which the methods of categories and counts ask for."""

from collections.abc import Mapping
from dataclasses import replace

from eigenlens.core.messages import Message, listing, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared, Table
from eigenlens.data.inference.names import table_rows
from eigenlens.data.preprocessing.categories import Codes, answers, codes_for
from eigenlens.data.preprocessing.encoding import Encoding, encoding_of
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.pipeline import Pipeline
from eigenlens.data.preprocessing.profiles import profiles
from eigenlens.data.preprocessing.scale import Scale
from eigenlens.data.preprocessing.steps import steps_in


def without_needless(options: Settings, notes: list[Message]) -> Settings:
    """Each coding weighs the features in its own way, and the codes of categories are no amounts."""
    if not (coding := options.get("coding")):
        return options
    needless = [
        step.parameter
        for step in steps_in(options)
        if (options["scale"] != "none" if step is Scale else step is not Fill and coding != "ca")
    ]
    if needless:
        note = message("This method weighs the features itself, so these are not applied: {names}.")
        notes.append(note.given(names=listing(each.label for each in needless)))
    names = {each.name for each in needless}
    kept = {name: value for name, value in options.items() if name not in names}
    # A model knows nothing of counts, and would fill in negative ones.
    return Settings({"missing": "drop"} | kept if coding == "ca" else kept, scale="none")


def encoding_kind(settings: Mapping[str, object]) -> type[Encoding]:
    return Codes if settings.get("coding") in ("mca", "famd") else Encoding


def encoding_for(table: Table, columns: list[str], options: Settings) -> Encoding:
    if encoding_kind(options) is Encoding:
        return encoding_of(table, columns)
    return codes_for(table, columns, options["coding"], keep_gaps=options.get("missing") != "drop")


def coded(data: Prepared, pipeline: Pipeline, table: Table, settings: Mapping[str, object]) -> Prepared:
    """The last step, which takes the place of scaling."""
    if not (coding := str(settings.get("coding", ""))):
        return data
    data = replace(data, settings=Settings(data.settings, coding=coding))
    pipeline = replace(pipeline, steps=tuple(step for step in pipeline.steps if not isinstance(step, Scale)))
    if coding == "ca":
        return profiles(data, pipeline, lambda rows: table_rows(table, rows))
    return answers(data, pipeline, str(settings.get("omit", "")))
