"""Weka's ARFF."""

import pandas as pd

from classlab.contract.reader import Reader, Source, Table


class Arff(Reader):
    """Weka's ARFF."""

    suffixes = (".arff",)

    def read(self, source: Source) -> Table:
        from scipy.io.arff import loadarff

        frame = pd.DataFrame(loadarff(source.path)[0])
        frame[frame.columns[-1]] = frame.iloc[:, -1].str.decode("utf-8")
        return Table(frame, target=frame.columns[-1])
