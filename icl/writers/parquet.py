"""Edit a Parquet file, keeping its schema, metadata and compression."""

from pathlib import Path

import numpy as np

from icl.utils.errors import InputError
from icl.writers.edits import Edits


def write_parquet(source: Path, target: Path, column_index: int, edits: Edits) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(source)
    table, field = file.read(), file.schema_arrow.field(column_index)
    column = table.column(column_index).combine_chunks()
    stored = column.to_pylist()
    try:
        value_type = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        new_values = {
            name: pa.scalar(name).cast(value_type).as_py() for name in set(edits.labels) - set(edits.examples)
        }
    except pa.ArrowException as error:
        raise InputError(
            f"The column {field.name!r} has the type {field.type}, which a new class lacks: {error}"
        ) from error
    values = {name: stored[row - 1] for name, row in edits.examples.items()} | new_values
    for row, name in edits.labels.items():
        stored[row - 1] = values[name]
    if pa.types.is_dictionary(field.type):  # the order of the categories is data too
        categories = column.dictionary.to_pylist()
        categories += [value for value in new_values.values() if value not in categories]
        codes = {value: code for code, value in enumerate(categories)}
        indices = pa.array(map(codes.get, stored), field.type.index_type)
        column = pa.DictionaryArray.from_arrays(indices, pa.array(categories, value_type), ordered=field.type.ordered)
    else:
        column = pa.array(stored, field.type)
    table = table.set_column(column_index, field, column).filter(~np.isin(np.arange(1, len(table) + 1), edits.removed))
    compression = file.metadata.row_group(0).column(0).compression
    parquet.write_table(table, target, compression="NONE" if compression == "UNCOMPRESSED" else compression)
