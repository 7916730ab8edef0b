"""The class that `minirocket` models of classlab 0.2.0 name. They need the extra `classlab[aeon]`."""

from classlab.contract import Facts

try:
    from aeon.classification.convolution_based import MiniRocketClassifier
except ImportError as error:
    raise ImportError(
        f"A minirocket model from classlab 0.2.0 needs aeon ({error}). "
        "Install it with pip install 'classlab[aeon]', or fit the model again."
    ) from error


class MiniRocket(MiniRocketClassifier):
    """aeon's MiniRocket. It is not registered: new fits use the one in `classlab_series`."""

    facts = Facts(takes="series")
