import json
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure

from classlab.contract import Scene
from classlab_svm.svm import SVM
from classlab_svm.views import ClassTree


def collected(model):
    return json.loads(json.dumps(ClassTree().collect(Scene(model, None, None, None, None))))


@pytest.mark.parametrize("strategy", ["chain", "tree"])
def test_each_fork_parts_the_classes_that_its_machine_does(blobs, strategy):
    model = SVM(strategy=strategy).fit(*blobs(9)[:2])
    tree = collected(model)
    for (first, cut, end), sides in zip(tree["machines"], model.sides_, strict=True):
        assert set(tree["classes"][first:cut]) == set(model.classes_[sides > 0])
        assert set(tree["classes"][cut:end]) == set(model.classes_[sides < 0])


@pytest.mark.parametrize(("strategy", "n_classes"), [("chain", 2), ("tree", 30), ("chain", 100)])
def test_every_name_is_readable(blobs, strategy, n_classes):
    X, y, _ = blobs(n_classes, 202)
    y = np.char.add("$\\no$ ", y)
    figure = Figure(layout="constrained")
    ClassTree().draw(figure, collected(SVM(strategy=strategy).fit(X, y)))
    figure.draw_without_rendering()
    names = figure.axes[0].get_yticklabels()
    assert sorted(name.get_text() for name in names) == sorted(set(y))
    assert min(name.get_fontsize() for name in names) >= 8
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in pairwise(names))


def test_a_vote_has_no_tree(blobs):
    assert collected(SVM().fit(*blobs(3)[:2])) is None
