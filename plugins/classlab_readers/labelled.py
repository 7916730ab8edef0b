"""The files of SPSS, Stata and SAS, whose codes have value labels."""

import io
import struct
import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from classlab.contract import Note
from classlab.contract.reader import Reader, Source, Table, check_size, folded, from_extra

ValueLabels = Mapping[str, Mapping[Any, str]]
"""For each column that has any: a code -> its label."""


class Spss(Reader):
    """An SPSS file, with its value labels and user-missing values. It needs classlab[spss]."""

    suffixes = (".sav", ".zsav", ".por")

    def read(self, source: Source) -> Table:
        frame, about = _with_readstat(source, "read_por" if source.suffix == ".por" else "read_sav", "spss")
        return _table(frame, about.variable_value_labels, source)


class Sas(Reader):
    """A SAS data set or transport file. It needs classlab[sas].

    Value labels come from the catalogue beside it: NAME.sas7bcat, or else formats.sas7bcat.
    """

    suffixes = (".sas7bdat", ".xpt")

    def read(self, source: Source) -> Table:
        frame, about = _with_readstat(
            source, "read_xport" if source.suffix == ".xpt" else "read_sas7bdat", "sas"
        )
        beside = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
        catalogue = next((Source(path, source.encoding) for path in beside if path.is_file()), None)
        formats = _with_readstat(catalogue, "read_sas7bcat", "sas")[1].value_labels if catalogue else {}
        # A column's format ends in its width and a dot, as in SOIL8., and a format's own name never does.
        keys = {name: key.rstrip(".0123456789") for name, key in about.variable_to_label.items()}
        labels = {name: formats[key] for name, key in keys.items() if key in formats}
        return _table(frame, labels, source)


class Stata(Reader):
    """A Stata file, with its value labels. One that gives two codes the same label needs classlab[spss]."""

    suffixes = (".dta",)

    def read(self, source: Source) -> Table:
        content = source.content()
        try:
            frame = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
        except (struct.error, StopIteration, KeyError, IndexError, OverflowError, MemoryError) as error:
            raise ValueError("it is not a whole Stata file") from error
        try:
            with warnings.catch_warnings(action="ignore"):
                worded = pd.read_stata(io.BytesIO(content)).select_dtypes("category")
        except ValueError:  # pandas refuses labels that repeat.
            return _table(frame, _with_readstat(source, "read_dta", "spss")[1].variable_value_labels, source)
        labels = {
            name: {
                code: word
                for code, word in zip(frame[name], worded[name], strict=True)
                if isinstance(word, str)
            }
            for name in worded.columns
        }
        return _table(frame, labels, source)


def _with_readstat(source: Source, function: str, extra: str) -> tuple[pd.DataFrame, Any]:
    """The values and the metadata."""
    readstat = from_extra("pyreadstat", extra, source.name)
    read, content = getattr(readstat, function), source.content()
    options = {"encoding": source.encoding} if source.encoding and function != "read_por" else {}
    try:
        if function != "read_sas7bcat":
            about = read(io.BytesIO(content), metadataonly=True, **options)[1]
            n_rows = about.number_rows or 0
            check_size(source.name, rows=n_rows, values=n_rows * about.number_columns)
        frame, about = read(io.BytesIO(content), **options)
    except (readstat.ReadstatError, readstat.PyreadstatError) as error:
        raise ValueError(f"{error} (in {source.name})" if function == "read_sas7bcat" else error) from error
    return frame, about


def _table(frame: pd.DataFrame, labels: ValueLabels, source: Source) -> Table:
    """A column holds categories if all its values have labels, or if it is wanted as categories.

    In others the labels mark the ends of a scale, or special codes such as 99 for "refused".
    """
    wanted, notes = {folded(name): is_category for name, is_category in source.wanted.items()}, []
    gaps = pd.to_numeric(pd.Series(source.missing, dtype=object), errors="coerce").dropna()
    for name, words in labels.items():
        codes = frame[name].mask(frame[name].isin(gaps) | frame[name].map(words).isin(source.missing))
        used = codes.dropna().unique().tolist()
        if wanted.get(folded(name), all(code in words or code == "" for code in used)):
            codes = codes.map({code: words.get(code, str(code).removesuffix(".0")) for code in used})
            codes = codes.astype("category")
        elif marked := [
            f"{str(code).removesuffix('.0')} is {words[code]!r}" for code in used if code in words
        ]:
            text = f"{name!r} keeps its codes, since only some have labels: {', '.join(marked[:4])}."
            notes.append(Note(f"{text} If one means no value, name it with --missing."))
        frame[name] = codes
    cells = pa.Table.from_pandas(frame, preserve_index=False)
    return Table(cells, place=lambda row: f"row {row + 1}", notes=tuple(notes))
