import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale, normalize


@pytest.fixture(
    params=[(40, 6), (15, 30), (210, 220), (90, 5)],
    ids=["tall", "wide", "large", "classes span the features"],
)
def problem(request):
    """Unit rows in three classes of unequal size, in no order: (training rows, their classes, new rows)."""
    n, d = request.param
    rng = np.random.default_rng(n)
    y = rng.permutation(np.arange(n + 8) % 5 % 3)
    X = normalize(minmax_scale(rng.normal(size=(n + 8, d)) + rng.normal(size=(3, d))[y]))
    return X[:n], y[:n], X[n:]
