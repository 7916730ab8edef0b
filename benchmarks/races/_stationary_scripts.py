"""The stationary plugin's methods as a user would write them in NumPy, since no package offers them."""

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize


def moments(X):
    if isinstance(X, list):
        means = [case.mean(axis=1) for case in X]
        centred = [case - mean[:, None] for case, mean in zip(X, means, strict=True)]
        return np.array(means), np.array([case @ case.T / case.shape[1] for case in centred])
    means = X.mean(axis=2)
    centred = X - means[..., None]
    return means, centred @ centred.mT / X.shape[2]


def ridge_of(covariances, share=0.01):
    return np.diag(share * np.quantile(covariances.diagonal(0, 1, 2), 0.5, axis=0, method="lower"))


def gaussians(X, ridge=None, share=0.01):
    means, covariances = moments(X)
    ridge = ridge_of(covariances, share) if ridge is None else ridge
    covariances += ridge
    return means, covariances, ridge


def kl(means_a, covariances_a, means_b, covariances_b):
    precisions = np.linalg.inv(covariances_b)
    matrix = covariances_a.reshape(len(means_a), -1) @ precisions.reshape(len(means_b), -1).T
    gaps = means_a - means_b[:, None]
    matrix += np.einsum("bai,bai->ab", gaps @ precisions, gaps)
    matrix += np.linalg.slogdet(covariances_b)[1] - np.linalg.slogdet(covariances_a)[1][:, None]
    return (matrix - means_a.shape[1]) / 2


def symmetric_kl(a, b=None):
    forward = kl(*a, *(b or a))
    return forward + (forward if b is None else kl(*b, *a)).T


def analytic_ssa(means, covariances):
    """All the sources as rows, the most stationary first."""
    centred, mean = means - means.mean(axis=0), covariances.mean(axis=0)
    squares = (covariances @ np.linalg.inv(mean) @ covariances).mean(axis=0)
    return eigh(centred.T @ centred / len(means) + (squares - mean) / 2, mean)[1].T


def optimised_ssa(means, covariances, d, restarts=3):
    W = analytic_ssa(means, covariances)
    means, covariances = (means - means.mean(axis=0)) @ W.T, W @ covariances @ W.T
    drift = means.T @ means / len(means)

    def objective(flat):
        B = flat.reshape(d, -1)
        half, dual = B @ covariances, np.linalg.solve(B @ B.T, B)
        projected, pulled = half @ B.T, dual @ drift
        value = np.linalg.slogdet(B @ B.T)[1] - np.linalg.slogdet(projected)[1].mean() + np.vdot(pulled, B)
        gradient = dual - np.linalg.solve(projected, half).mean(axis=0) + pulled - pulled @ B.T @ dual
        return value, 2 * gradient.ravel()

    randoms = np.linalg.qr(np.random.default_rng(0).normal(size=(restarts, len(W), d))).Q.mT
    ends = [
        minimize(objective, B.ravel(), jac=True, method="L-BFGS-B") for B in [np.eye(d, len(W)), *randoms]
    ]
    return min(ends, key=lambda end: end.fun).x.reshape(d, -1) @ W


def ssa_kl(X, y, d):
    """Fits, and returns the function that predicts."""
    means, covariances, ridge = gaussians(X)
    classes, models = np.unique(y), []
    for rows in (y == label for label in classes):
        B = analytic_ssa(means[rows], covariances[rows])[:d]
        pooled = covariances[rows].mean(axis=0) + np.cov(means[rows].T, bias=True)
        models.append((B, (B @ means[rows].mean(axis=0))[None], (B @ pooled @ B.T)[None]))

    def predict(X):
        means, covariances, _ = gaussians(X, ridge)
        return classes[
            np.hstack([kl(means @ B.T, B @ covariances @ B.T, *own) for B, *own in models]).argmin(1)
        ]

    return predict


def _aspects(X, B):
    edges = X.shape[2] * np.arange(4) // 3
    return [
        [B[: len(B) // 2] @ X],
        [B[len(B) // 2 :] @ X],
        np.split(X, edges[1:-1], axis=2),
        [np.concatenate([X[..., 1:], X[..., :-1]], axis=1)],
    ]


def _alignment(K, Y):
    K = np.where(np.eye(len(K)), K.mean(), K)
    K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    return max(np.vdot(Y, K @ Y) / np.linalg.norm(K), 1e-9)


def _kernel_ridge(K, Y):
    values, V = np.linalg.eigh(K)
    values, V = values[values > 0], V[:, values > 0]
    fits = [V @ (V.T @ Y / (values + lam)[:, None]) for lam in (1, 0.3, 0.1, 0.03, 0.01)]
    leverages = [V**2 @ (values / (values + lam)) for lam in (1, 0.3, 0.1, 0.03, 0.01)]
    errors = [(((Y - K @ fit) / (1 - h)[:, None]) ** 2).sum() for fit, h in zip(fits, leverages, strict=True)]
    return fits[np.argmin(errors)]


def ssa_kernel(X, y):
    """Fits, and returns the function that predicts."""
    B = analytic_ssa(*gaussians(X)[:2])
    stored = [[gaussians(part, share=0.5) for part in aspect] for aspect in _aspects(X, B)]
    distances = [sum(np.log1p(symmetric_kl(g[:2]) / len(g[2])) for g in aspect) for aspect in stored]
    classes = np.unique(y)
    Y = (y[:, None] == classes).astype(float)
    priors = Y.mean(axis=0)
    rates = np.array([0.5 / matrix.mean() for matrix in distances])
    fits = np.array(
        [_alignment(np.exp(-r * m), Y - priors) ** 2 for r, m in zip(rates, distances, strict=True)]
    )
    rates *= fits / fits.sum()
    weights = _kernel_ridge(np.exp(-np.tensordot(rates, distances, 1)), Y - priors)

    def predict(X):
        total = sum(
            rate * np.log1p(symmetric_kl(gaussians(part, g[2])[:2], g[:2]) / len(g[2]))
            for rate, parts, references in zip(rates, _aspects(X, B), stored, strict=True)
            for part, g in zip(parts, references, strict=True)
        )
        return classes[(np.exp(-total) @ weights + priors).argmax(axis=1)]

    return predict
