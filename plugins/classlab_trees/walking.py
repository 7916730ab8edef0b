"""The kernel that walks cases down `Trees`."""

from typing import Any

from classlab.contract.compiled import kernel


@kernel("void(i4[::1], i4[::1], f8[::1], i4[::1], i4[::1], f8[::1], f8[:, ::1], b1[:, ::1], f8[:, ::1])")
def add_leaves(
    roots: Any,
    features: Any,
    thresholds: Any,
    links: Any,
    columns: Any,
    values: Any,
    X: Any,
    skipped: Any,
    scores: Any,
) -> None:
    """Add to each case's scores the leaf that it reaches in each tree, tree by tree."""
    for tree in range(len(roots)):
        for case in range(len(X)):
            if len(skipped) and skipped[tree, case]:
                continue
            node = roots[tree]
            while features[node] >= 0:
                node = links[node] + (X[case, features[node]] > thresholds[node])
            for entry in range(links[node], links[node] - features[node]):
                scores[case, columns[entry]] += values[entry]
