"""Apache Parquet."""

import pyarrow as pa

from classlab.contract import Note
from classlab.contract.reader import Reader, Source, Table, check_size


class Parquet(Reader):
    """A table in a Parquet file. Columns of lists or records are left out."""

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
        note = Note(f"Left out {', '.join(map(repr, nested))}: lists or records, not single values.")
        return Table(
            cells.drop_columns(nested), place=lambda row: f"row {row + 1}", notes=(note,) if nested else ()
        )
