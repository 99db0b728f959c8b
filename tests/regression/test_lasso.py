import numpy as np
import pytest
from scipy.sparse import csc_array
from scipy.special import expit, softmax

from hdda.regression.lasso import validation
from hdda.regression.lasso.families import FAMILIES, Binomial, Gaussian
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.problem import PathOptions, make_problem

SHAPES = [(8, 3), (12, 60), (40, 39), (60, 700), (300, 15), (260, 230)]
MEANS = {
    "gaussian": np.asarray,
    "binomial": expit,
    "poisson": np.exp,
    "multinomial": lambda link: softmax(link, axis=-1),
}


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


def response(rng, family, signal):
    """A column for each of the family's responses, which vary within the first rows."""
    if family.name == "multinomial":
        n_classes = rng.integers(2, 5)
        labels = (
            np.outer(signal, rng.standard_normal(n_classes)) + rng.gumbel(size=(len(signal), n_classes))
        ).argmax(1)
        labels[:n_classes] = range(n_classes)
        return np.eye(n_classes)[labels]
    signal[:2] = -1, 1
    y = {"gaussian": signal, "binomial": signal > 0, "poisson": np.floor(np.exp(signal.clip(max=5)))}
    return y[family.name][:, None].astype(float)


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, p = SHAPES[seed % len(SHAPES)]
    x, family = awkward_features(rng, n, p), rng.choice(list(FAMILIES.values()))
    signal = x[:, :3] @ rng.standard_normal(3)
    signal = (signal - signal.mean()) / (signal.std() or 1) + rng.choice([0, 0.3, 2]) * rng.standard_normal(n)
    y = response(rng, family, signal)
    weights = np.r_[np.ones(4), rng.choice([0, 1, 1, 5.0], n - 4)] if rng.random() < 0.4 else np.ones(n)
    offset = rng.standard_normal(y.shape) * (rng.random() < 0.3)
    limit = rng.choice([np.inf, np.inf, np.inf, 0.1])
    options = PathOptions(
        alpha=rng.choice([1, 1, 0.5, 0.02, 0]),
        grouped=y.shape[1] > 1 and rng.random() < 0.5,
        standardize=rng.random() < 0.7,
        penalty=np.r_[rng.choice([0, 1]), rng.choice([1, 2.0], p - 1)],
        lower=rng.choice([-limit, -limit, 0.0]),
        upper=limit,
        lambdas=np.array([0.3, 0.002]) if rng.random() < 0.3 else None,
        n_lambdas=15,
        tolerance=1e-16,
    )
    return x, y, weights, offset, rng.random() < 0.8, family, options


def optimality_gap(x, y, weights, offset, intercept, family, options, path):
    """The largest violation of the Karush-Kuhn-Tucker conditions, in standard units."""
    w = weights / weights.sum()
    sd = np.sqrt(w @ (x - w @ x) ** 2) * (np.ptp(x[w > 0], axis=0) > 0)
    centred = (y - offset - intercept * (w @ (y - offset)))[:, 0]
    unit = np.sqrt(w @ centred**2) if family.name == "gaussian" else 1
    standard_unit = y.std() if family.name == "poisson" else unit
    size = (sd if options.standardize else np.ones(len(sd)))[:, None, None]
    table = np.stack([each.table(x.shape[1]) for each in path.solutions.responses], axis=-1)
    beta, link = table[1:], table[0] + np.tensordot(x, table[1:], 1) + offset[:, None]
    residuals = w[:, None, None] * (y[:, None] - MEANS[family.name](link * (w > 0)[:, None, None]))
    strength = np.outer(options.penalty, path.lambdas)[..., None] * size
    slope = np.tensordot(x.T, residuals, 1) - strength * (1 - options.alpha) * size * beta / unit
    lasso = strength * options.alpha
    norm = np.linalg.norm(beta, axis=-1, keepdims=True) if options.grouped else np.abs(beta)
    slope -= lasso * beta / np.where(norm > 0, norm, 1)
    can_move = np.where(slope > 0, beta < options.upper * (1 - 1e-12), beta > options.lower * (1 - 1e-12))
    pull = np.abs(slope * can_move)
    pull = np.linalg.norm(pull, axis=-1, keepdims=True) if options.grouped else pull
    assert (beta <= options.upper * (1 + 1e-12)).all() and (beta >= options.lower * (1 + 1e-12)).all()
    assert not beta[sd == 0].any() and (intercept or not table[0].any())
    # Ridge regression's first solution stands for an infinite penalty.
    first = int(options.alpha == 0 and options.lambdas is None)
    gaps = ((pull - lasso * (norm == 0))[sd > 0] / np.sqrt(w @ x**2)[sd > 0, None, None])[:, first:]
    return max(gaps.max(initial=0), intercept * np.abs(residuals.sum(axis=0)).max(initial=0)) / standard_unit


@pytest.mark.parametrize("seed", [*range(150), 182, 188, 529])
def test_solutions_satisfy_the_optimality_conditions(seed):
    x, *data, family, options = case = random_case(seed)
    path = fit_path(make_problem(csc_array(x) if seed % 5 == 0 else x, *data), family, options)
    assert path.cut_short is None
    assert optimality_gap(*case, path) < 1e-7


@pytest.mark.parametrize("family", FAMILIES.values())
def test_the_first_lambda_is_where_the_first_feature_enters(family):
    rng = np.random.default_rng(0)
    problem = make_problem(rng.standard_normal((50, 200)), response(rng, family, rng.standard_normal(50)))
    first = fit_path(problem, family, PathOptions()).lambdas[0]
    around = fit_path(problem, family, PathOptions(lambdas=first * np.array([1.00001, 0.99999])))
    assert around.solutions.sizes().tolist() == [0, 1]


def test_no_penalty_gives_least_squares_on_an_ill_conditioned_design(dataset):
    data = dataset("longley").to_numpy(float)
    x, y = data[:, :-1], data[:, -1]
    path = fit_path(make_problem(x, y), Gaussian(), PathOptions(lambdas=np.zeros(1), tolerance=1e-16))
    expected = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0]
    np.testing.assert_allclose(path.solutions.responses[0].table(6)[1:, 0], expected, rtol=1e-7)


@pytest.mark.parametrize("shape", [(40, 300), (400, 10)])
@pytest.mark.parametrize("alpha", [0, 0.7])
@pytest.mark.parametrize("layout", [np.asarray, csc_array])
def test_leaving_rows_out_equals_fitting_the_rest(shape, alpha, layout):
    rng = np.random.default_rng(1)
    x, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    x[7:, 0], x[0, 1] = 0.1, 1e3
    options = PathOptions(alpha=alpha, n_lambdas=10, tolerance=1e-16)
    masked = fit_path(make_problem(layout(x), y).without_rows(np.arange(7)), Gaussian(), options)
    rest = fit_path(make_problem(x[7:], y[7:]), Gaussian(), options)
    np.testing.assert_allclose(masked.lambdas, rest.lambdas)
    np.testing.assert_allclose(
        masked.solutions.responses[0].table(shape[1]), rest.solutions.responses[0].table(shape[1]), atol=1e-8
    )


def test_folds_give_the_same_bits_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(2)
    x, tables = rng.standard_normal((60, 500)), []
    problem, folds = make_problem(x, np.arange(60.0) % 2), np.split(np.arange(60), 4)
    for threads in (1, 3):
        monkeypatch.setattr(validation, "thread_count", lambda work, threads=threads: threads)
        path, held_out = validation.fit_folds(x, problem, Binomial(), PathOptions(), folds)
        tables.append(np.concatenate([path.explained, *(fold.link.ravel() for fold in held_out)]))
    np.testing.assert_array_equal(*tables)


@pytest.mark.parametrize("family", FAMILIES.values())
@pytest.mark.parametrize(("n", "p"), [(400, 1200), (600, 300)])
def test_hundreds_of_coefficients_are_near_their_optimum_on_any_number_of_threads(n, p, family):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) / 2
    y = response(rng, family, x[:, :20].mean(axis=1) + rng.standard_normal(n))
    path, threaded = (fit_path(make_problem(x, y), family, PathOptions(), threads) for threads in (1, 2))
    assert path.solutions.sizes()[-1] > 200
    assert optimality_gap(x, y, np.ones(n), np.zeros(y.shape), True, family, PathOptions(), path) < 5e-5
    np.testing.assert_array_equal(path.explained, threaded.explained)
