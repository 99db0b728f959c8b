"""Naive Bayes against linear and quadratic discriminant analysis, on held-out e-mails."""

import numpy as np

from hdda import datasets, lda, naiveBayes, predict, prop_table, qda, risk, sample_rows, set_seed, table

x, y = datasets.spam()
d = np.log(x + 0.1).assign(type=y)
set_seed(1)
rows = sample_rows(len(d), 3000)
train = d.iloc[rows]
test = d.iloc[-rows]

few = "type ~ free + remove + hp + charExclamation + charDollar + capitalAve"
bayes = naiveBayes(few, data=train)
print(bayes)
quadratic = qda(few, data=train)
print(quadratic)
linear = lda("type ~ .", data=train)

predictions = {
    "bayes": predict(bayes, test),
    "qda": predict(quadratic, test).class_,
    "lda": predict(linear, test).class_,
}
for name, predicted in predictions.items():
    error = risk(test["type"], predicted)
    print(f"{name}: error {error.estimate:.4f}, se {error.se:.4f}")
    print(table(predicted=predicted, truth=test["type"]))

# Losing a real message costs more than seeing a spam.
cautious = predict(linear, test).posterior["spam"] > 0.9
print(round(prop_table(table(blocked=cautious, truth=test["type"]), 2), 3))
