import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from hdda.regression.lasso import validation
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.problem import Settings, make_problem

SHAPES = [(8, 3), (12, 60), (40, 39), (60, 700), (300, 15), (260, 230)]


def awkward_features(rng, n, p):
    x = rng.standard_normal((n, p)) + rng.choice([0, 1, 10]) * rng.standard_normal((n, 1))
    kind = rng.integers(5)
    if kind == 1:
        x = (x > 0.8).astype(float)
    elif kind == 2:
        x[:, 1], x[:, 2] = x[:, 0], x[:, 0] - x[:, -1]
    elif kind == 3:
        x = np.exp(x / x.std() * 2) * 10.0 ** rng.integers(-1, 2, p)
    elif kind == 4:
        x[:, 0] = 3
    return np.asarray(x, order=rng.choice(["C", "F"]))


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, p = SHAPES[seed % len(SHAPES)]
    x, logistic = awkward_features(rng, n, p), bool(rng.integers(2))
    signal = x[:, :3] @ rng.standard_normal(3)
    y = (signal - signal.mean()) / (signal.std() or 1) + rng.choice([0, 0.3, 2]) * rng.standard_normal(n)
    y[:2] = -1, 1
    weights = np.r_[1, 1, rng.choice([0, 1, 1, 5.0], n - 2)] if rng.random() < 0.4 else np.ones(n)
    offset = rng.standard_normal(n) * (rng.random() < 0.3)
    limit = rng.choice([np.inf, np.inf, np.inf, 0.1])
    settings = Settings(
        logistic=logistic,
        alpha=rng.choice([1, 1, 0.5, 0.02, 0]),
        standardize=rng.random() < 0.7,
        penalty=np.r_[rng.choice([0, 1]), rng.choice([1, 2.0], p - 1)],
        lower=rng.choice([-limit, -limit, 0.0]),
        upper=limit,
        lambdas=np.array([0.3, 0.002]) if rng.random() < 0.3 else None,
        n_lambdas=15,
        tolerance=1e-16,
    )
    return x, (y > 0).astype(float) if logistic else y, weights, offset, rng.random() < 0.8, settings


def optimality_gap(x, y, weights, offset, intercept, settings, path):
    """The largest violation of the Karush-Kuhn-Tucker conditions, in standard units."""
    w = weights / weights.sum()
    sd = np.sqrt(w @ (x - w @ x) ** 2) * (np.ptp(x[w > 0], axis=0) > 0)
    centred = y - offset - intercept * (w @ (y - offset))
    unit = 1 if settings.logistic else np.sqrt(w @ centred**2)
    size = (sd if settings.standardize else np.ones(len(sd)))[:, None]
    table = path.solutions.table(x.shape[1])
    beta, link = table[1:], table[0] + x @ table[1:] + offset[:, None]
    residuals = w[:, None] * (y[:, None] - (expit(link) if settings.logistic else link))
    strength = np.outer(settings.penalty, path.lambdas) * size
    slope = x.T @ residuals - strength * (1 - settings.alpha) * size * beta / unit
    lasso = strength * settings.alpha
    up = (slope - np.where(beta >= 0, lasso, -lasso)) * (beta < settings.upper * (1 - 1e-12))
    down = (-slope - np.where(beta <= 0, lasso, -lasso)) * (beta > settings.lower * (1 - 1e-12))
    assert (beta <= settings.upper * (1 + 1e-12)).all() and (beta >= settings.lower * (1 + 1e-12)).all()
    assert not beta[sd == 0].any() and (intercept or not table[0].any())
    # Ridge regression's first solution stands for an infinite penalty.
    first = int(settings.alpha == 0 and settings.lambdas is None)
    gaps = (np.maximum(up, down)[sd > 0] / np.sqrt(w @ x**2)[sd > 0, None])[:, first:]
    return max(gaps.max(initial=0), intercept * np.abs(residuals.sum(axis=0)).max(initial=0)) / unit


@pytest.mark.parametrize("seed", range(150))
def test_solutions_satisfy_the_optimality_conditions(seed):
    x, y, weights, offset, intercept, settings = case = random_case(seed)
    path = fit_path(make_problem(x, y, weights, offset, intercept), settings)
    assert path.cut_short is None
    assert optimality_gap(*case, path) < 1e-7


@pytest.mark.parametrize("logistic", [False, True])
def test_the_first_lambda_is_where_the_first_feature_enters(logistic):
    rng = np.random.default_rng(0)
    problem = make_problem(rng.standard_normal((50, 200)), np.arange(50.0) % 2)
    first = fit_path(problem, Settings(logistic=logistic)).lambdas[0]
    around = fit_path(problem, Settings(logistic=logistic, lambdas=first * np.array([1.00001, 0.99999])))
    assert np.count_nonzero(around.solutions.coefficients, axis=0).tolist() == [0, 1]


def test_no_penalty_gives_least_squares_on_an_ill_conditioned_design(dataset):
    data = dataset("longley").to_numpy(float)
    x, y = data[:, :-1], data[:, -1]
    path = fit_path(make_problem(x, y), Settings(lambdas=np.zeros(1), tolerance=1e-16))
    expected = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0]
    np.testing.assert_allclose(path.solutions.table(6)[1:, 0], expected, rtol=1e-7)


@pytest.mark.parametrize("shape", [(40, 300), (400, 10)])
@pytest.mark.parametrize("alpha", [0, 0.7])
def test_leaving_rows_out_equals_fitting_the_rest(shape, alpha):
    rng = np.random.default_rng(1)
    x, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    x[7:, 0], x[0, 1] = 0.1, 1e3
    settings = Settings(alpha=alpha, n_lambdas=10, tolerance=1e-16)
    masked = fit_path(make_problem(x, y).without_rows(np.arange(7)), settings)
    rest = fit_path(make_problem(x[7:], y[7:]), settings)
    np.testing.assert_allclose(masked.lambdas, rest.lambdas)
    np.testing.assert_allclose(masked.solutions.table(shape[1]), rest.solutions.table(shape[1]), atol=1e-8)


def test_folds_give_the_same_bits_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(2)
    x, tables = rng.standard_normal((60, 500)), []
    problem, folds = make_problem(x, np.arange(60.0) % 2), np.split(np.arange(60), 4)
    for threads in (1, 3):
        monkeypatch.setattr(validation, "thread_count", lambda work, threads=threads: threads)
        path, held_out = validation.fit_folds(x, problem, Settings(logistic=True), folds)
        tables.append(np.concatenate([path.explained, *(fold.link.ravel() for fold in held_out)]))
    np.testing.assert_array_equal(*tables)


def test_a_checkpoint_can_stop_the_path():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_path(make_problem(np.eye(5), np.arange(5.0)), Settings(), interrupt)


def test_areas_under_the_curve_count_ties_as_half():
    rng = np.random.default_rng(3)
    y, weights, link = np.arange(40.0) % 2, rng.random(40), rng.integers(5, size=(40, 3)).astype(float)
    expected = [roc_auc_score(y, column, sample_weight=weights) for column in link.T]
    np.testing.assert_allclose(validation.areas_under_curve(y, weights, link), expected)


@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize(("n", "p"), [(400, 1200), (600, 300)])
def test_hundreds_of_coefficients_are_near_their_optimum_by_default(n, p, logistic):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) / 2
    y = x[:, :20].mean(axis=1) + rng.standard_normal(n)
    y, settings = (y > 0).astype(float) if logistic else y, Settings(logistic=logistic)
    path = fit_path(make_problem(x, y), settings)
    assert np.count_nonzero(path.solutions.coefficients[:, -1]) > 200
    assert optimality_gap(x, y, np.ones(n), np.zeros(n), True, settings, path) < 5e-5
