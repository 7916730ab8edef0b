"""Delimited text."""

import pandas as pd

from classlab.contract.reader import Reader, Source, Table


class Delimited(Reader):
    """Delimited text: CSV, TSV and their kin."""

    suffixes = (".csv", ".data")

    def read(self, source: Source) -> Table:
        return Table(pd.read_csv(source.path, dtype=str, header=None if source.header is False else 0))
