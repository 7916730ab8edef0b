"""The small data sets that come with scikit-learn."""

from classlab.contract import unknown
from classlab.contract.reader import Cases, Reader

_NAMES = ("wine", "iris", "breast_cancer", "digits")


class SklearnSet(Reader):
    """A data set that comes with scikit-learn.

    `name` is wine, iris, breast_cancer or digits.
    """

    def __init__(self, name: str = "wine") -> None:
        self.name = name

    def generate(self) -> Cases:
        from sklearn import datasets

        if self.name not in _NAMES:
            raise unknown("scikit-learn data set", self.name, _NAMES)
        bunch = getattr(datasets, f"load_{self.name}")()
        return Cases(
            bunch.data, bunch.target_names[bunch.target], columns=list(map(str, bunch.feature_names))
        )
