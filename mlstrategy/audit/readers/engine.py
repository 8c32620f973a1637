"""Loads CSV, JSON and Parquet with DuckDB, and converts the result to columns.

Queries address columns by index. Paths and user text enter only through `_quote_literal`.
"""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from mlstrategy.audit.errors import AuditError, shorten_text
from mlstrategy.audit.table import Column, Table, check_column_count, encode_texts

MAX_ROW_BYTES = 2**21
_MAX_ENUM_SAMPLE_SIZE = 200
_ENUM_SAMPLE_ROW_COUNT = 2000
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?Z?)?")
# Values that a cast would alter: IDs with leading zeros or over 2^53, and UTC offsets.
_LOSSY_CASTS = {
    "DOUBLE": "abs({value}) >= 9e15 OR ({text} >= '00' AND {text} < '0:')",
    "TIMESTAMP": "NOT isfinite({value}) OR "
    "(strlen({text}) > 16 AND ({text} LIKE '%+%' OR {text} LIKE '%:%-%'))",
}
_INTEGER_TYPES = {"tinyint", "smallint", "integer", "bigint"}


class MalformedFileError(AuditError):
    """DuckDB rejected the file."""


def read_parquet(path: Path, temporary_directory: Path) -> Table:
    with _connect(temporary_directory, "Parquet") as connection:
        source = f"read_parquet({_quote_path(path)}, hive_partitioning = false)"
        return _read_typed(connection, source)


def read_json(path: Path, temporary_directory: Path) -> Table:
    """Read JSON Lines or an array of objects. A nested field is named `parent.child`."""
    # The formats are fixed so that DuckDB does not guess the order of day and month.
    source = (
        f"read_json({_quote_path(path)}, hive_partitioning = false, records = true, "
        "sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0, "
        "dateformat = '%Y-%m-%dT', timestampformat = '%Y-%m-%dT%H:%M:%S')"
    )
    with _connect(temporary_directory, "JSON") as connection:
        return _read_typed(connection, source)


def read_csv(
    path: Path,
    temporary_directory: Path,
    delimiter: str,
    header: list[str],
    sample_rows: list[list[str]],
    get_record_number: Callable[[int], int],
) -> Table:
    """Read UTF-8 CSV with `header` on line 1. Drop blank rows and repeats of the header.

    A column is cast to the type that `sample_rows` suggest, and reread as text if that fails.
    """
    all_columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(header)))
    source = (
        f"read_csv({_quote_path(path)}, auto_detect = false, header = true, compression = 'none', "
        f"hive_partitioning = false, delim = {_quote_literal(delimiter)}, quote = '\"', "
        f"escape = '\"', max_line_size = {MAX_ROW_BYTES}, columns = {{{all_columns}}})"
    )
    names = {index: name.strip() for index, name in enumerate(header) if name.strip()}
    types = {
        index: _infer_type({row[index] for row in sample_rows if index < len(row)} - {""})
        for index in names
    }
    with _connect(temporary_directory, "CSV") as connection:
        while failed_indices := _load_csv(connection, source, header, types):
            types |= dict.fromkeys(failed_indices, "VARCHAR")
        is_data = _fetch_array(connection, "is_data")
        indices = None if is_data.all() else np.flatnonzero(is_data)
        table = {}
        for index, name in names.items():
            column = Column(name, *_fetch_column(connection, index), get_record_number)
            table[name] = column if indices is None else column.take_rows(indices)
        return table


def _infer_type(sample: set[str]) -> str:
    """Keep low-cardinality columns as text, so that categories like 1.1 and 1.10 stay distinct."""
    if len(sample) > _MAX_ENUM_SAMPLE_SIZE:
        for sql_type, pattern in (("DOUBLE", _NUMBER), ("TIMESTAMP", _ISO_TIMESTAMP)):
            if all(map(pattern.fullmatch, sample)):
                return sql_type
    return "VARCHAR"


def _load_csv(
    connection: duckdb.DuckDBPyConnection, source: str, header: list[str], types: dict[int, str]
) -> list[int]:
    """Create the table `data`, and return the indices of the columns whose cast failed."""
    is_blank = " AND ".join(f"coalesce(trim(c{index}), '') = ''" for index in types)
    is_header = " AND ".join(
        f"trim(c{index}) IS NOT DISTINCT FROM {_quote_literal(header[index].strip())}"
        for index in types
    )
    first_index = min(types)
    # The first branch accepts nearly every row without a call to trim.
    is_data = (
        f"CASE WHEN c{first_index} >= '!' AND c{first_index} <> "
        f"{_quote_literal(header[first_index])} THEN true "
        f"ELSE NOT (({is_blank}) OR ({is_header})) END"
    )
    casts = [f"TRY_CAST(c{index} AS {sql_type}) AS v{index}" for index, sql_type in types.items()]
    failures = {
        index: f"c{index} IS NOT NULL AND (v{index} IS NULL OR "
        f"{_LOSSY_CASTS[sql_type].format(value=f'v{index}', text=f'c{index}')}) AS failed{index}"
        for index, sql_type in types.items()
        if sql_type != "VARCHAR"
    }
    selected = ", ".join([*(f"v{index}" for index in types), *failures.values()])
    connection.execute(
        f"CREATE OR REPLACE TABLE data AS SELECT {selected}, {is_data} AS is_data "
        f"FROM (SELECT *, {', '.join(casts)} FROM {source})"
    )
    query = "SELECT 1 FROM data WHERE is_data AND failed{} LIMIT 1"
    return [index for index in failures if connection.execute(query.format(index)).fetchall()]


def _read_typed(connection: duckdb.DuckDBPyConnection, source: str) -> Table:
    connection.execute(f"CREATE TABLE source AS FROM {source}")
    relation = connection.table("source")
    fields = [
        field
        for index, (name, sql_type) in enumerate(zip(relation.columns, relation.types, strict=True))
        for field in _flatten_field(name, f"#{index + 1}", sql_type)
    ]
    check_column_count(len(fields))
    selected = ", ".join(f"{sql} AS v{index}" for index, (_, sql) in enumerate(fields))
    connection.execute(f"CREATE VIEW data AS SELECT {selected} FROM source")
    return {
        name: Column(name, *_fetch_column(connection, index), lambda row_index: row_index + 1)
        for index, (name, _) in enumerate(fields)
    }


def _flatten_field(name: str, sql: str, sql_type: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and the SQL expression of each scalar in a field."""
    type_id = sql_type.id.removeprefix("u")
    if type_id == "struct":
        for index, (child_name, child_type) in enumerate(sql_type.children, 1):
            child_sql = f"struct_extract_at({sql}, {index})"
            yield from _flatten_field(f"{name}.{child_name}", child_sql, child_type)
    elif type_id in {*_INTEGER_TYPES, "float", "double"}:
        yield name, sql
    elif type_id == "decimal":
        yield name, f"{sql}::DOUBLE"
    elif type_id == "timestamp with time zone":
        yield name, f"make_timestamp(epoch_us({sql}))"
    elif type_id.startswith(("timestamp", "date")):
        yield name, f"{sql}::TIMESTAMP"
    elif str(sql_type) == "JSON":  # a field of mixed types
        yield name, f"({sql} ->> '$')"
    else:
        yield name, f"{sql}::VARCHAR"


def _fetch_column(
    connection: duckdb.DuckDBPyConnection, index: int
) -> tuple[np.ndarray, list[str] | None]:
    name = f"v{index}"
    if connection.sql(f"SELECT {name} FROM data").types[0].id != "varchar":
        values = _fetch_array(connection, name)
        if not _has_nulls(values):
            return np.asarray(values), None
        if values.dtype.kind in "fM":
            return values.filled(
                values.dtype.type("nan" if values.dtype.kind == "f" else "NaT")
            ), None
    return _fetch_texts(connection, f"coalesce({name}::VARCHAR, '')")


def _fetch_texts(connection: duckdb.DuckDBPyConnection, sql: str) -> tuple[np.ndarray, list[str]]:
    """Dictionary-encode a text column, in order of first appearance."""
    sample = connection.execute(f"SELECT {sql} FROM data LIMIT {_ENUM_SAMPLE_ROW_COUNT}")
    texts = list(dict.fromkeys(text for (text,) in sample.fetchall()))
    if 0 < len(texts) <= _MAX_ENUM_SAMPLE_SIZE and "\0" not in "".join(texts):
        enum = f"ENUM({', '.join(map(_quote_literal, texts))})"
        codes = _fetch_array(connection, f"enum_code(TRY_CAST({sql} AS {enum}))")
        if not _has_nulls(codes):
            return np.asarray(codes), texts
    return _fetch_texts_by_hash(connection, sql)


def _fetch_texts_by_hash(
    connection: duckdb.DuckDBPyConnection, sql: str
) -> tuple[np.ndarray, list[str]]:
    """Create a Python string for each distinct value only, and match rows to them by hash."""
    hashes, codes = np.unique(_fetch_array(connection, f"hash({sql})"), return_inverse=True)
    query = f"SELECT text FROM (SELECT DISTINCT {sql} AS text FROM data) ORDER BY hash(text)"
    texts = connection.execute(query).fetchnumpy()["text"]
    if len(texts) != len(hashes):  # a hash collision
        return encode_texts(_fetch_array(connection, sql).tolist())
    first_rows = np.full(len(texts), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    order = np.argsort(first_rows)
    return np.argsort(order).astype(np.int32)[codes], texts[order].tolist()


def _has_nulls(values: Any) -> bool:
    return hasattr(values, "mask") and bool(values.mask.any())  # numpy.ma is slow to import


def _fetch_array(connection: duckdb.DuckDBPyConnection, sql: str) -> Any:
    return connection.execute(f"SELECT {sql} AS result FROM data").fetchnumpy()["result"]


@contextmanager
def _connect(temporary_directory: Path, file_format: str) -> Iterator[duckdb.DuckDBPyConnection]:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(temporary_directory / "duckdb"),
    }
    try:
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except duckdb.OutOfMemoryException:
        raise AuditError("The table does not fit in memory. Audit fewer rows or columns.") from None
    except (duckdb.Error, UnicodeDecodeError) as error:
        reason = re.sub(r"""(in )?[Ff]ile ["'].*?["'],? ?""", "", str(error).partition("\n")[0])
        raise MalformedFileError(
            f"This {file_format} file cannot be read. {shorten_text(reason, 300)}"
        ) from None


def _quote_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _quote_path(path: Path) -> str:
    """DuckDB expands glob patterns, and reads a relative path such as `s3:/x` as a URL."""
    return _quote_literal(glob.escape(str(path.absolute())))
