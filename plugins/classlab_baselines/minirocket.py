"""aeon's MiniRocket classifier, from the optional extra `classlab[aeon]`."""

from classlab.contract import Facts, Shape

try:
    from aeon.classification.convolution_based import MiniRocketClassifier
except ImportError as error:
    raise ImportError(f"MiniRocket needs aeon ({error}). Install it: pip install 'classlab[aeon]'") from error

_KERNEL_LENGTH = 9


class MiniRocket(MiniRocketClassifier):
    """MiniRocket, from aeon: ridge regression on about 10,000 fixed convolutions of each series.

    The series must be equally long, with at least 9 steps. The parameters are those of aeon's
    `MiniRocketClassifier`.
    """

    facts = Facts(takes="series")

    def refusal(self, shape: Shape) -> str | None:
        """Why these series do not suit, if so."""
        if shape.min_length == shape.max_length >= _KERNEL_LENGTH:
            return None
        return (
            f"MiniRocket needs equally long series of at least {_KERNEL_LENGTH} steps, but these have "
            f"{shape.min_length} to {shape.max_length}. Use dtw_knn or channel_stats."
        )

    def memory(self, shape: Shape) -> int:
        """About how many bytes a fit needs."""
        return int(32 * shape.n_cases * self.n_kernels)
