"""Where matrices come from: files, folders, sheets, R objects, DataFrames and arrays."""

from collections.abc import Iterator, Mapping, Sequence
from glob import glob
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.data.periods import Period, expand_labels
from hemicycle.data.provenance import file_record
from hemicycle.data.wording import listed, natural_key
from hemicycle.errors import InputError
from hemicycle.io.grids import Matrix, array_matrix, label_column, sheet_matrix, without_totals
from hemicycle.io.sheets import Sheet, cell_text, sheet_from_frame
from hemicycle.io.table import SYNONYMS, Reading
from hemicycle.io.timeline import name_column, read_timeline

_TIME_AXES = ("time", *SYNONYMS["time"])


def matrices_by_period(
    source: Any,
    reading: Reading,
    ids: Sequence[object] | None,
    labels: str | Sequence[object] | None,
) -> tuple[tuple[Period, ...], list[Matrix]]:
    """The periods in order, and the matrix of each."""
    found = [(name, without_totals(matrix)) for name, matrix in _gather(source, "", reading, ids)]
    reading.notes += [note for _, matrix in found for note in matrix.notes]
    return _in_order(found, labels, reading.date_order)


def _gather(
    source: Any, name: str, reading: Reading, ids: Sequence[object] | None
) -> Iterator[tuple[str, Matrix]]:
    """Every matrix in the source, with the name that it has there, if any."""
    if isinstance(source, str | PathLike):
        for path in _paths(source):
            parts = reading.parts(path, "matrix")
            for title, part in parts.items():
                own = title if len(parts) > 1 else Path(path).name
                yield from _gather(part, name or own, reading, ids)
    elif isinstance(source, Sheet):
        yield name, sheet_matrix(source, reading.decimal)
    elif isinstance(source, Mapping):
        for key, item in source.items():
            yield from _gather(item, cell_text(key), reading, ids)
    elif isinstance(source, list | tuple) and not (source and np.ndim(source[0]) == 1):
        for item in source:
            yield from _gather(item, "", reading, ids)
    elif np.ndim(source) == 3:
        yield from _gather(_slices(source), "", reading, ids)
    elif isinstance(source, pd.DataFrame) and any(t.kind not in "biuf" for t in source.dtypes):
        is_labelled = not isinstance(source.index, pd.RangeIndex)
        frame = source.rename_axis("") if is_labelled else source
        yield from _gather(sheet_from_frame(f"matrix {name}".strip(), frame), name, reading, ids)
    else:
        matrix = array_matrix(f"matrix {name}".strip(), source, ids)
        content = np.array([*matrix.cells.coords, matrix.cells.data]).tobytes()
        reading.inputs.append(file_record("matrix", "array", content))
        yield name, matrix


def _paths(source: str | PathLike[str]) -> list[str]:
    path = Path(source)
    if path.is_dir():
        found = [str(file) for file in path.glob("[!.~]*") if file.is_file()]
    else:
        found = [] if path.exists() else glob(str(path))  # noqa: PTH207 (it may be absolute)
    return sorted(found, key=natural_key) or [str(path)]


def _slices(array: Any) -> Any:
    """Time is the first axis, as in NumPy, or the last, as in R."""
    if not hasattr(array, "coords"):
        array = np.asanyarray(array)
        is_first = array.shape[1] == array.shape[2]
        return list(array if is_first else np.moveaxis(array, 2, 0))
    axes = [sorted(map(str, array[dim].values)) for dim in array.dims]
    is_first = axes[0] != axes[1] and (axes[1] == axes[2] or array.dims[0] in _TIME_AXES)
    time = array.dims[0 if is_first else 2]
    layers = list(array.transpose(time, ...))
    return dict(zip(array[time].values, layers, strict=True)) if time in array.coords else layers


def _in_order(
    found: list[tuple[str, Matrix]], labels: str | Sequence[object] | None, order: str | None
) -> tuple[tuple[Period, ...], list[Matrix]]:
    if not found:
        raise InputError("No matrix was given.")
    names = [name or str(number) for number, (name, _) in enumerate(found, 1)]
    timeline = read_timeline([name_column(names)], None, order, fill=False)
    if len(timeline.periods) < len(found):
        raise InputError(f"Two of {listed(names)} name the same period.")
    periods, ranks = timeline.periods, timeline.rows[0]
    # Names that say nothing of time, such as "before" and "after", stay in the order given.
    if timeline.notes:
        periods, ranks = tuple(periods[rank] for rank in ranks), np.arange(len(ranks))
    if labels is not None:
        texts = label_column(expand_labels(labels), str).texts()
        if len(texts) != len(found):
            raise InputError(f"There are {len(texts)} period labels for {len(found)} matrices.")
        periods = tuple(map(Period, texts))
    return periods, [found[index][1] for index in np.argsort(ranks)]
