"""The published error rates that `reproduce` reruns."""

# Izbicki, Mineração de Dados, lecture 6: error on held-out rows.
SPAM = {"logistic": 0.086, "linear": 0.111, "naive_bayes": 0.188}

# Blocks and correlation of the simulations, after Guo, Hastie and Tibshirani (2007).
SIMULATIONS = {
    "guo-100-0.90": (100, 0.90),
    "guo-100-0.99": (100, 0.99),
    "guo-10-0.90": (10, 0.90),
    "guo-10-0.99": (10, 0.99),
}

# Duarte Silva (2009): Singh's data by 10-fold cross-validation, then the simulations in the order above.
_DUARTE_SILVA = {
    "sda+cat+hc": (0.0561, 0.0073, 0.0033, 0.4959, 0.4878),
    "sda+cat+fndr": (0.0569, 0.0144, 0.0148, 0.4942, 0.4845),
    "sda+t+hc": (0.0658, 0.0029, 0.0025, 0.4973, 0.4930),
    "sda+t+fndr": (0.0681, 0.0075, 0.0417, 0.4964, 0.4918),
    "factor1+t+hc": (0.0635, 0.0122, 0.1124, 0.4955, 0.4759),
    "factor1+t+fndr": (0.0646, 0.0196, 0.1197, 0.4928, 0.4777),
    "thomaz+t+hc": (0.0674, 0.0055, 0.0052, 0.0186, 0.0154),
    "pam": (0.0812, 0.0149, 0.0349, 0.4951, 0.4797),
    "dlda+t+hc": (0.0668, 0.0136, 0.0781, 0.4942, 0.4790),
    "svm_radial+t+hc": (0.0614, 0.0052, 0.0228, 0.4963, 0.4856),
    "fisher+t+hc": (0.2393, 0.0435, 0.0524, 0.0293, 0.0315),
}

PUBLISHED: dict[str, dict[str, float]] = {"spam": SPAM} | {
    table: {rule: errors[column] for rule, errors in _DUARTE_SILVA.items()}
    for column, table in enumerate(["singh", *SIMULATIONS])
}
