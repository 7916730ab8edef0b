"""That each fact which a component declares is true. The core takes short cuts on the strength of them."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from classlab import registry
from classlab.checks.subject import Subject, require, same
from classlab.contract import Floats, Integers, checked, facts_of, take
from classlab.study.chain import declared_grids


def _grids(subject: Subject) -> dict[str, list[Any]]:
    """The ends of each declared grid."""
    grids = declared_grids(subject.estimator, subject.shape)
    return {name: [*values][:1] + [*values][1:][-1:] for name, values in grids.items()}


def gives_its_kind(subject: Subject) -> None:
    """A transformer must give the kind of data that `Facts.gives` names, with an entry for each case."""
    if subject.kind == "transformer":
        output, gives = subject.answer(), subject.facts.gives
        require(len(output) == len(subject.test), "transform drops or adds cases. Return one for each.")
        require(
            gives != "series" or np.ndim(output[0]) == 2,
            "Its output is not (n_cases, n_channels, n_times). Mend that, or Facts.gives.",
        )
        checked(gives, output)
        require(
            not hasattr(subject.estimator, "fit_transform")
            or len(subject.fresh().fit_transform(subject.cases(subject.train), subject.y[subject.train]))
            == len(subject.train),
            "fit_transform drops or adds cases. Return one for each.",
        )


def learns_nothing(subject: Subject) -> None:
    """With `Facts(learns=False)`, the core never calls `fit`. If it needs one, remove that fact."""
    if subject.kind == "transformer" and not subject.facts.learns:
        fault = "Its output depends on what it was fitted to, so it learns. Remove Facts(learns=False)."
        require(
            same(subject.answer(), subject.answer(subject.fit(subject.fresh(), rows=subject.test))), fault
        )
        require(same(subject.answer(), subject.answer(subject.fresh())), fault)


def ignores_labels(subject: Subject) -> None:
    """With `Facts(supervised=False)`, the next step's held-out scores are taken on trust."""
    if subject.kind == "transformer" and not facts_of(fitted := subject.fit(subject.fresh())).supervised:
        relabelled = replace(subject, y=np.random.default_rng(0).permutation(subject.y))
        require(
            same(subject.answer(fitted), relabelled.answer()),
            "Its output depends on the training labels. Remove Facts(supervised=False).",
        )


def names_its_features(subject: Subject) -> None:
    """`get_feature_names_out`, if it is written, must name each column or channel that it gives."""
    is_named = subject.kind == "transformer" and hasattr(subject.estimator, "get_feature_names_out")
    if not (is_named and subject.facts.gives in ("table", "series")):
        return
    fitted = subject.fit(subject.fresh())
    try:
        names = list(fitted.get_feature_names_out())
    except NotImplementedError:
        return
    width = len(np.asarray(take(subject.answer(fitted), np.arange(1)))[0])
    require(
        len(names) == width,
        f"It gives {len(names)} feature names for {width} features. Return one for each from _feature_names.",
    )


def has_working_grids(subject: Subject) -> None:
    """`tuning_grid` must offer, for parameters that exist, values that work."""
    parts = registry.parts(type(subject.estimator))
    for name, values in _grids(subject).items():
        require(name in subject.estimator.get_params(), f"tuning_grid names {name!r}, which is no parameter.")
        require(values, f"tuning_grid has no values for {name}. Give at least one.")
        for value in values:
            value = registry.resolve(parts[name], value) if name in parts else value
            subject.answer(subject.fit(subject.fresh(**{name: value})))


def follows_its_path(subject: Subject) -> None:
    """For each parameter in `Facts.path`, `path_scores` must equal a fit for each value."""
    X, y, X_new = subject.cases(subject.train), subject.y[subject.train], subject.cases(subject.test)
    for name in subject.facts.path:
        settings = [{name: v} for v in _grids(subject).get(name, [subject.estimator.get_params()[name]] * 2)]
        along = subject.fresh().path_scores(X, y, X_new, settings)
        apart = [subject.fit(subject.fresh(**setting)).class_scores(X_new) for setting in settings]
        require(
            same(np.asarray(along), np.array(apart), tolerance=1e-2),  # Iterative solvers may start warm.
            f"path_scores differs from a fit for each {name}. Mend it, or take {name} out of Facts.path.",
        )


def precomputes_faithfully(subject: Subject) -> None:
    """Slices of what `precompute` returns must give the same results as the cases themselves."""
    depends_on = subject.facts.precompute
    if depends_on is None:
        return
    everything = np.arange(len(subject.y))
    shared = subject.fresh().precompute(subject.cases(everything))
    others = [{name: values[-1]} for name, values in _grids(subject).items() if name not in depends_on]
    for values in [{}, *others] if shared is not None else []:
        fitted = subject.fit(subject.fresh(**values), shared[subject.train])
        require(
            same(
                subject.answer(fitted, shared[subject.test]),
                subject.answer(subject.fit(subject.fresh(**values))),
            ),
            f"Add {next(iter(values))!r} to Facts.precompute: the precomputed work depends on it."
            if values
            else "Precomputed cases give other results than the cases themselves. What precompute holds "
            "about a case or a pair must depend on no other case.",
        )


def obeys_its_laws(subject: Subject) -> None:
    """A distance must obey the laws in `Facts.laws`."""
    if subject.kind != "distance":
        return
    rows: Integers = np.arange(len(subject.y))
    D: Floats = np.asarray(subject.fresh().pairwise(subject.cases(rows), subject.cases(rows)))
    slack = 1e-6 * np.abs(D[np.isfinite(D)]).max(initial=0)
    broken = {
        "symmetry": not same(D, D.T),
        "identity": np.abs(D.diagonal()).max() > slack,
        "triangle": any((D[:, [b]] + D[[b]] + slack < D).any() for b in rows),
    }
    for law in subject.facts.laws:
        require(law in broken, f"Facts.laws has {law!r}. Choose from: {', '.join(broken)}.")
        require(not broken[law], f"It breaks the law {law!r}. Mend it, or take the law out of Facts.laws.")


def names_its_kernels(subject: Subject) -> None:
    """Each name in `Facts.kernels` must be a module."""
    for module in subject.facts.kernels:
        import_module(module)


CHECKS = (
    gives_its_kind,
    learns_nothing,
    ignores_labels,
    names_its_features,
    has_working_grids,
    follows_its_path,
    precomputes_faithfully,
    obeys_its_laws,
    names_its_kernels,
)
