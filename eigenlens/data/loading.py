"""From a source and its reading options to a table."""

from collections.abc import Container, Mapping
from dataclasses import replace
from functools import partial

import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, SQUARE
from eigenlens.core.messages import message
from eigenlens.core.parameters import Parameter
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.settings import Settings
from eigenlens.core.table import Role, Table, features_in, label_in, without_role
from eigenlens.data.annotations import joined
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.kinds import with_kind
from eigenlens.data.inference.long_tables import pivoted
from eigenlens.data.inference.names import tidy_name, types_given
from eigenlens.data.inference.prose import names_as_text
from eigenlens.data.inference.recoding import Recoder
from eigenlens.data.inference.roles import FEATURES_COMPARED, guess_roles
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.options import (
    ANNOTATIONS_READING,
    COLUMN_READING,
    KIND,
    MISSING_CODES,
    PIVOT,
    TABLE_READING,
    TYPES,
)
from eigenlens.data.preprocessing.saved_choices import SavedTable
from eigenlens.data.readers.archive import is_saved, saved_table
from eigenlens.data.readers.dispatch import read_source
from eigenlens.data.readers.frames import AS_IT_IS, shape_frame


def load_table(reading: Reading) -> Table:
    table, kind = _load(reading), reading.options.get(KIND.name)
    if kind is None and _is_ready_made(reading.source):
        return table
    if isinstance(table, SavedTable):
        table = table if kind == table.kind else replace(table, choices=())
    table = with_kind(replace(table, reading=Settings(table.reading, kind=kind)) if kind else table, kind)
    guessed = "row_names" not in reading.options and not _is_ready_made(reading.source)
    return names_as_text(table) if table.kind == "vectors" and guessed else table


def _is_ready_made(source: Source) -> bool:
    return isinstance(source.data, Table) or source.kind == "builtin" or is_saved(source)


def _load(reading: Reading) -> Table:
    source, own = reading.source, {each.name for each in (*TABLE_READING, *COLUMN_READING)}
    options = Settings({name: value for name, value in reading.options.items() if name in own})
    ready = _ready_made(source, options)
    reshaped = bool(options.get("transpose") or "pivot" in options)
    if ready and not reshaped and not reading.annotations and not {"types", "missing_codes"} & options.keys():
        refuse_unused(options, ready.reading, source.name)
        return replace(ready, reading=Settings(ready.reading, transpose=False))

    shaped = _shape_table(ready, options) if ready else read_source(source, options)
    refuse_unused(options, shaped.used, source.name)
    # Any whole number may be a count.
    codes = {"missing_codes": ()} if reading.options.get(KIND.name) == "counts" else {}
    recoder = Recoder(Settings({**codes, **options}), guess=not shaped.bare)
    if shaped.sparse and (option := _needing_zeros(options, shaped.sparse.names)):
        shaped = replace(shaped, frame=shaped.sparse.before(shaped.frame, option.label), sparse=None)
    if "pivot" in options:
        frame = Recoder(Settings(), guess=False).recode(
            recoder.without_ignored(shaped.frame), shaped.labels, []
        )
        frame, named, about = pivoted(frame, tidy_name(options["pivot"]), shaped.notes)
        shaped = replace(shaped, frame=frame, named_rows=named, annotations=about, labels={})
    before = len(shaped.annotations)
    if reading.annotations:
        read = partial(_read_annotations, reading, str(shaped.used.get("sheet")))
        ignored = [name for name, each in recoder.types.items() if each == "ignore"]
        shaped, extra = joined(shaped, read, reading.annotations.name, ignored)
        theirs = {
            each.name: extra.used[name] for name, each in ANNOTATIONS_READING.items() if name in extra.used
        }
        shaped = replace(shaped, used=shaped.used | theirs)
    table = replace(as_table(shaped, recoder, options), joined=frozenset(shaped.annotations[before:]))
    pa.default_memory_pool().release_unused()
    if ready is None:
        return table
    table = replace(table, scale=ready.scale, titles=ready.titles)
    return table if reshaped else _like(table, ready, recoder.types, keep_label=not reading.annotations)


def _needing_zeros(options: Settings, held: Container[str]) -> Parameter | None:
    """The option, if any, that works only on the cells of a dense table."""
    if any(name in held for name in types_given(options)):
        return TYPES
    return next((each for each in (PIVOT, MISSING_CODES) if options.get(each.name)), None)


def as_table(shaped: Shaped, recoder: Recoder, options: Settings) -> Table:
    frame, transposed = (
        recoder.recode(shaped.frame, shaped.labels, shaped.notes),
        bool(options.get("transpose")),
    )
    numbers = {
        name for name, dtype in zip(frame.columns.tolist(), frame.dtypes, strict=True) if dtype.kind == "f"
    }
    given = {each.name: options[each.name] for each in COLUMN_READING if each.name in options}
    about = dict.fromkeys(shaped.annotations)
    # The first features help to tell which annotation is the label.
    sparse, seen = shaped.sparse, frame
    if sparse and len(about) > 1:
        seen = sparse.take(names=sparse.names[:FEATURES_COMPARED]).before(frame, message("This"))
    roles: dict[str, Role] = dict.fromkeys(sparse.names.tolist() if sparse else (), "feature")
    roles |= guess_roles(seen, about, bare=shaped.bare, transposed=transposed, types=recoder.types)
    return Table(
        frame=frame,
        sparse=sparse,
        named_rows=shaped.named_rows,
        roles=roles,
        kind=shaped.kind,
        scale=KINDS[shaped.kind].scale,
        texts=frozenset(name for name, each in recoder.types.items() if each == "text"),
        ignored=tuple(recoder.ignored),
        missing_codes=recoder.codes,
        embeddings={name: each for name, each in shaped.embeddings.items() if numbers.issuperset(each)},
        reading=Settings(shaped.used | given, transpose=transposed),
        sheets=shaped.sheets,
        notes=tuple(shaped.notes),
    )


def _shape_table(table: Table, options: Settings) -> Shaped:
    """A built-in or saved table, to be joined, retyped or turned."""
    features = features_in(table.roles)
    if options.get("transpose"):
        if table.sparse:
            from eigenlens.data.readers.sparse_matrices import shape_sparse

            rows = table.frame.index if table.named_rows else None
            turned = shape_sparse(table.sparse.matrix.stored, options, rows, table.sparse.names)
        else:
            turned = shape_frame(table.frame[features], Settings(options, **AS_IT_IS))
        kind = table.kind if table.kind == "counts" else turned.kind
        return replace(turned, used=dict(table.reading), bare=True, kind=kind)
    frame, types = table.frame, types_given(options)
    if hidden := frame.index.name in types and frame.index.name not in frame:
        frame = frame.reset_index().astype({frame.index.name: "category"})
    about = [
        name
        for name in frame
        if table.roles.get(name) != "feature" and types.get(name) in (None, "category", "text")
    ]
    # Stored notes may quote what is now to be ignored.
    notes = [] if "ignore" in types.values() else list(table.notes)
    named = table.named_rows and not hidden
    shaped = Shaped(frame, named, dict(table.reading), notes, bare=True, annotations=about)
    return replace(shaped, embeddings=table.embeddings, sparse=table.sparse)


def _like(table: Table, ready: Table, typed: Container[str], *, keep_label: bool) -> Table:
    """What is known of a ready-made table still holds, but for the columns that changed."""
    roles = dict(table.roles)
    label = label_in(ready.roles)
    if keep_label and label and label in roles and label not in typed:
        roles = without_role(roles, "label")
        roles[label] = "label"
    same = all((role == "feature") == (roles.get(name) == "feature") for name, role in ready.roles.items())
    return replace(
        table,
        roles=roles,
        kind=ready.kind if same or ready.kind not in SQUARE else "measurements",
        wavelengths={name: each for name, each in ready.wavelengths.items() if roles.get(name) == "feature"},
        texts=table.texts | {name for name in ready.texts if name not in typed},
        missing_codes={**ready.missing_codes, **table.missing_codes},
        image_shape=ready.image_shape if same else None,
        sequence=ready.sequence,
    )


def refuse_unused(options: Settings, used: Container[str], name: str) -> None:
    for option in TABLE_READING:
        if option.name in options and option.name not in used and option.name != "transpose":
            problem = message("The option “{label}” does not apply to “{name}”.")
            raise InputError(problem.given(label=option.label, name=name), option.name)


def _ready_made(source: Source, options: Settings) -> Table | None:
    if isinstance(source.data, Table):
        return source.data
    return BUILTINS[source.name].load(options) if source.kind == "builtin" else saved_table(source)


def _read_annotations(
    reading: Reading, main_sheet: str | None, keys: Keys | None, instead: Mapping[str, object]
) -> Shaped:
    source, given = reading.annotations, reading.options
    assert source is not None
    options = Settings(
        {name: given[each.name] for name, each in ANNOTATIONS_READING.items() if each.name in given}
    )
    taken = main_sheet if source.digest == reading.source.digest else None
    try:
        chosen = Settings({**instead, **options}, totals=False, types=given.get("types", ()))
        ready = _ready_made(source, chosen)
        shaped = _shape_table(ready, chosen) if ready else read_source(source, chosen, keys, taken)
        refuse_unused(options, shaped.used, source.name)
    except InputError as error:
        option = ANNOTATIONS_READING.get(error.setting or "")
        problem = message("In the annotations: {problem}", problem=error.message)
        raise InputError(problem, option.name if option else "annotations") from error
    return shaped
