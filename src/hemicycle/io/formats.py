"""What a file holds, by its format: sheets, and for R files also arrays."""

import json
from collections.abc import Collection, Iterator
from io import BytesIO
from typing import Any

import pandas as pd

from hemicycle.errors import HemicycleError, InputError
from hemicycle.io.delimited import as_utf8, read_delimited
from hemicycle.io.files import ZIP_SIGNATURE, File, check_unpacked_size, chosen_part
from hemicycle.io.sheets import Sheet, cell_text, sheet_from_frame, sheet_from_rows

_OLD_WORKBOOK_SIGNATURE = b"\xd0\xcf\x11\xe0"
_R_SIGNATURES = (b"RDX", b"RDA2\n", b"RDA3\n", b"X\n\x00")


def file_parts(file: File, wanted: Collection[str], encoding: str | None) -> dict[str, Any]:
    """Each table as a `Sheet`, and each R matrix or array as it is. It empties the file."""
    parts: dict[str, Any] = {}
    for name in [file.part] if file.part in file.members else list(file.members):
        try:
            if file.members[name].startswith(_R_SIGNATURES):
                from hemicycle.io.r_records import r_content

                # A legislature's votes unpack to a gigabyte, which is let go before text is made.
                parts |= _named_objects(name, r_content(file.members.pop(name), encoding))
            else:
                parts |= _parts(name, file.members.pop(name), wanted, encoding)
        except HemicycleError, MemoryError:
            raise
        except Exception as error:  # each format's library has errors of its own
            raise InputError(f"{name} is damaged, or in a form not known here: {error}") from error
    return chosen_part(parts, file)


def _parts(
    name: str, content: bytes, wanted: Collection[str], encoding: str | None
) -> dict[str, Any]:
    if content.startswith((ZIP_SIGNATURE, _OLD_WORKBOOK_SIGNATURE)):
        return dict(_worksheets(name, content, wanted))
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return {name: sheet_from_frame(name, _parquet(name, content))}
    if content.startswith(b"<stata_dta>") or name.lower().endswith(".dta"):
        # pandas takes `end` for a reserved word, and writes it to Stata as `_end`.
        frame = pd.read_stata(BytesIO(content)).rename(columns={"_end": "end"})
        return {name: sheet_from_frame(name, frame)}
    text, notes = as_utf8(content, name, encoding)
    if b"".join(text[:200].split()).startswith((b'{"', b'[{"')):
        sheet = sheet_from_frame(name, _json_records(name, text))
    else:
        sheet = read_delimited(text, name, wanted)
    return {name: sheet._replace(notes=(*notes, *sheet.notes))}


def _worksheets(name: str, content: bytes, wanted: Collection[str]) -> Iterator[tuple[str, Sheet]]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(BytesIO(content))
    for title in book.sheet_names:
        cells = book.get_sheet_by_name(title, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        rows = [[cell_text(cell) for cell in row] for row in cells]
        if any(map(any, rows)):
            origin = name if len(book.sheet_names) == 1 else f"{name}::{title}"
            yield title, sheet_from_rows(origin, rows, wanted)


def _parquet(name: str, content: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(BytesIO(content))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    # A run of one value packs into almost nothing, so cells are counted as well as bytes.
    check_unpacked_size(
        sum(g.total_byte_size + 4 * g.num_rows * g.num_columns for g in groups), name
    )
    # Through floats, long ids in a column with gaps would lose their last digits.
    return file.read().to_pandas(integer_object_nulls=True)


def _json_records(name: str, text: bytes) -> pd.DataFrame:
    # Numbers stay text, for the same reason.
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
    if text.lstrip().startswith(b"["):
        return pd.json_normalize(decode(text.decode()))
    records = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            records.append(decode(line.decode()) if line.strip() else {})
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, row {number}: this is not JSON ({error.msg}).") from error
    return pd.json_normalize(records)


def _named_objects(origin: str, value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """The data frames and arrays in an R object, at any depth of lists."""
    if isinstance(value, pd.DataFrame):
        # R numbers the rows that have no names. A matrix's rows may be named by numbers too.
        is_numbered = pd.api.types.is_integer_dtype(value.index)
        if not is_numbered or (
            len(value) == len(value.columns) and set(map(str, value.index)) == set(value.columns)
        ):
            value = value.rename_axis("")
        yield name or origin, sheet_from_frame(origin, value)
    elif getattr(value, "ndim", 0) > 1:
        yield name or origin, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _named_objects(origin, item, f"{name}${key}" if name else str(key))
