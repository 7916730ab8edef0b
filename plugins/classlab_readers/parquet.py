"""Apache Parquet."""

import pyarrow as pa

from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.grid import left_out


class Parquet(Reader):
    """A table in a Parquet file. Columns of lists or records are left out, and so is pandas' index."""

    suffixes = (".parquet", ".pq")

    def read(self, source: Source) -> Table:
        from pyarrow.parquet import ParquetFile

        with ParquetFile(source.path) as file:
            about = file.metadata
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            check_size(
                source.name, rows=about.num_rows, values=about.num_rows * about.num_columns, bytes=unpacked
            )
            cells = file.read()
        nested = [field.name for field in cells.schema if pa.types.is_nested(field.type)]
        marked = (cells.schema.pandas_metadata or {}).get("index_columns", [])
        index = [name for name in marked if name in cells.column_names and name not in nested]
        ids = [
            name for name in index if not name.startswith("__") and len(cells[name].unique()) == len(cells)
        ]
        return Table(
            cells.drop_columns(nested),
            place=lambda row: f"row {row + 1}",
            notes=(left_out(nested, "lists or records, not single values"),) * bool(nested),
            id=next((name for name in ids if name != source.target), None),
            unused=dict.fromkeys(index, "the table's index"),
        )
