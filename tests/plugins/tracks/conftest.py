import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def reports():
    """Makes a frame as a reader would; a column left out is constant."""

    def make(**columns):
        frame = pd.DataFrame({"longitude": 10.0, "latitude": 50.0, "heading": 90.0} | columns)
        numeric = frame.select_dtypes("number").columns
        return frame.astype({name: np.float64 if name in numeric else "category" for name in frame})

    return make
