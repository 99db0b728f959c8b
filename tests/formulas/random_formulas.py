"""Write parity cases of random formulas: ``random_formulas.py COUNT SEED > CASES.toml``."""

import random
import sys

VARIABLES = [
    "age", "lwt", "log(lwt)", "I(age^2/100)", "poly(age, 2)", "(ptl > 0)",
    "race", "smoke", "visits", "factor(ui)", "cut(lwt, 3)",
]  # fmt: skip
HEADER = """# Written by tests/formulas/random_formulas.py {count} {seed}.
[[case]]
id = "random-formulas"
r = '''
d <- dataset("birthwt")
d <- transform(d, race = factor(race), smoke = c("no", "yes")[smoke + 1], visits = ordered(pmin(ftv, 2)))
sums <- function(f) {{ X <- model.matrix(as.formula(f), d); colSums(X * seq_len(nrow(X))) }}
'''
py = '''
d = dataset("birthwt")
d = d.assign(race=factor(d["race"]), smoke=np.where(d["smoke"] == 1, "yes", "no"))
d["visits"] = factor(np.minimum(d["ftv"], 2), ordered=True)
sums = lambda f: model_matrix(f, d).mul(np.arange(1, len(d) + 1), axis=0).sum()
'''
checks = ["""


def expression(rng: random.Random, names: list[str], depth: int) -> str:
    """Join variables by random operators."""
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(names)
    left, right = (expression(rng, names, depth - 1) for _ in range(2))
    operator = rng.choice(["+", "+", "+", "*", "*", ":", "/", "-", "%in%", "^"])
    if operator == "^":
        return f"({left} + {right})^{rng.choice([2, 3])}"
    return rng.choice(["{} {} {}", "({} {} {})"]).format(left, operator, right)


def random_formula(rng: random.Random) -> str:
    """Draw a formula over four variables, with or without an intercept."""
    right = expression(rng, rng.sample(VARIABLES, 4), rng.choice([2, 3]))
    return rng.choice(["bwt ~ {}", "bwt ~ {}", "bwt ~ {} - 1 + ht", "bwt ~ 0 + ht + {}"]).format(right)


if __name__ == "__main__":
    count, seed = map(int, sys.argv[1:])
    generator = random.Random(seed)
    print(HEADER.format(count=count, seed=seed))
    for _ in range(count):
        call = f'sums("{random_formula(generator)}")'
        print(f"  {{ r = '{call}', py = '{call}' }},")
    print("]")
