"""Four childhood tumours (Khan et al. 2001): a multinomial lasso, saved and applied to later samples."""

import subprocess
import sys
import tempfile

from hdda import (
    assess_glmnet,
    coef,
    cv_glmnet,
    datasets,
    droplevels,
    load_model,
    prcomp,
    predict,
    read_csv,
    save_model,
    set_seed,
    summary,
    table,
    train,
    trainControl,
)

x, y = datasets.khan2001(as_frame=True)
tumour = y != "non-SRBCT"
x = x.loc[tumour, (x.columns != "") & ~x.columns.duplicated()]
y = droplevels(y[tumour])
known, later = x[:63], x[63:]
genes = known.var().nlargest(500).index

pca = prcomp(known[genes], scale_=True)
print(summary(pca).importance.iloc[:, :4])
set_seed(1)
folds = trainControl(method="cv", number=5)
print(train(known[genes], y[:63], method="knn", preProcess="pca", trControl=folds))

set_seed(1)
cv = cv_glmnet(known[genes], y[:63], family="multinomial", nfolds=5, nlambda=30, lambda_min_ratio=0.05)
print(cv)
for name, coefficients in coef(cv).items():
    b = coefficients[1:]
    print(name)
    print(round(b[b != 0].sort_values(ascending=False), 2))

with tempfile.TemporaryDirectory() as folder:
    path, new, out = (f"{folder}/{name}" for name in ("tumours.hdda", "later.csv", "classes.csv"))
    save_model(cv, path)
    model = load_model(path)
    scores = assess_glmnet(model, newx=later[genes], newy=y[63:])
    print(f"Later samples: deviance {scores.deviance:.3f}, error {scores.class_:.3f}")
    sureness = predict(model, later[genes], type="response").max(axis=1)
    print(f"The least certain is {sureness.idxmin()}, at {sureness.min():.3f}")

    # In a shell: hdda predict tumours.hdda later.csv --out classes.csv. It finds the model's genes by name.
    later.to_csv(new)
    subprocess.run([sys.executable, "-m", "hdda", "predict", path, new, "--out", out], check=True)
    print(table(predicted=read_csv(out)["predicted"].to_numpy(), truth=y[63:]))
