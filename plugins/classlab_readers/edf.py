"""The European Data Format, in which EEG, ECG and sleep are recorded."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import Floats, Note, UserError
from classlab.contract.reader import Reader, Source, Table, check_size, from_extra

_TIME, _LABEL = "time", "annotation"


class Edf(Reader):
    """A recording in EDF, EDF+ or BDF, to cut with --window. It needs classlab[edf].

    Each signal is a channel, in its physical unit. Slower ones are interpolated to the rate of the fastest.
    The annotations are the labels. Where none has a duration, each lasts until the next.
    """

    suffixes = (".edf", ".bdf")

    def read(self, source: Source) -> Table:
        recording, notes = _opened(source)
        if not (signals := recording.signals):
            raise UserError(f"{source.name} holds no signals. Name the file of the recording itself.")
        if not recording.is_continuous:
            raise UserError(f"{source.name} has pauses (EDF+D). Save each stretch as a file, in one folder.")
        rates = {signal.sampling_frequency for signal in signals}
        n_steps = recording.num_data_records * max(signal.samples_per_data_record for signal in signals)
        check_size(source.name, rows=n_steps, values=n_steps * len(signals))
        times = np.arange(n_steps) / max(rates)
        if len(rates) > 1:
            notes.append(Note(f"Signals slower than {max(rates):g} Hz are interpolated to that rate."))
        columns = [times, *(_at(times, signal) for signal in signals)]
        cells = pa.Table.from_arrays(columns, [_TIME, *(signal.label for signal in signals)])
        labels = _labels(recording.annotations, times, notes)
        return Table(
            cells.append_column(_LABEL, labels),
            _LABEL if labels.null_count < n_steps else None,
            time=_TIME,
            added=(_LABEL,),
            place=lambda row: f"at {times[row]:g} s",
            notes=tuple(notes),
        )


def _opened(source: Source) -> tuple[Any, list[Note]]:
    """The recording, and what its library had to put right, such as a last record that is cut short."""
    edfio = from_extra("edfio", "edf", source.name)
    read = edfio.read_bdf if source.suffix == ".bdf" else edfio.read_edf
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            recording = read(source.content(), header_encoding=source.encoding or "latin-1")
    except (ValueError, IndexError, ArithmeticError, UnboundLocalError) as error:
        raise ValueError("it is not a whole EDF file") from error
    return recording, [Note(f"{source.name}: {warning.message}") for warning in caught]


def _at(times: Floats, signal: Any) -> Floats:
    values: Floats = signal.data
    if len(values) == len(times):
        return values
    return np.interp(times, np.arange(len(values)) / signal.sampling_frequency, values)


def _labels(annotations: Sequence[Any], times: Floats, notes: list[Note]) -> Any:
    """Each step's annotation; where several cover it, the one that began last."""
    lasting = [(each.onset, each.onset + each.duration, each.text) for each in annotations if each.duration]
    if annotations and not lasting:
        ends = [*(each.onset for each in annotations[1:]), np.inf]
        lasting = [(each.onset, end, each.text) for each, end in zip(annotations, ends, strict=True)]
        notes.append(Note("The annotations have no durations, so each lasts until the next."))
    words: dict[str, int] = {}
    codes, overlap = np.full(len(times), -1, np.int32), False
    for onset, end, text in sorted(lasting, key=lambda span: (span[0], -span[1])):
        steps = slice(*times.searchsorted([onset - 1e-9, end - 1e-9]))
        overlap |= bool((codes[steps] >= 0).any())
        codes[steps] = words.setdefault(text, len(words))
    if overlap:
        notes.append(Note("Where annotations overlap, the one that began last is the label."))
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(list(words), pa.string()))
