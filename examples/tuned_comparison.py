"""Five tuned spam filters, compared by cross-validation and then on held-out e-mails."""

from hdda import (
    confusionMatrix,
    createDataPartition,
    createFolds,
    datasets,
    expand_grid,
    knn,
    nearZeroVar,
    postResample,
    predict,
    preProcess,
    resamples,
    roc,
    roc_test,
    sample_rows,
    set_seed,
    summary,
    svm,
    train,
    trainControl,
    tune,
    twoClassSummary,
    varImp,
)

x, y = datasets.spam()
spam = x.assign(type=y)
set_seed(1)
d = spam.iloc[sample_rows(len(spam), 800)]
d = d.iloc[:, -nearZeroVar(d, freqCut=99)]
rows = createDataPartition(d["type"], p=0.7, list=False)
steps = preProcess(d.iloc[rows], method=["YeoJohnson", "center", "scale"])
print(steps)
training = predict(steps, d.iloc[rows])
testing = predict(steps, d.iloc[-rows])

folds = createFolds(training["type"], k=5, returnTrain=True)
control = trainControl(method="cv", number=5, index=folds, classProbs=True, summaryFunction=twoClassSummary)


def fit(**options):
    return train("type ~ .", data=training, metric="ROC", trControl=control, **options)


models = {
    "lda": fit(method="lda"),
    "knn": fit(method="knn", tuneLength=4),
    "net": fit(method="glmnet", tuneGrid=expand_grid(alpha=[0.5, 1], lambda_=[0.01, 0.1])),
    "logistic": fit(method="glm"),
}
print(models["knn"])
print(confusionMatrix(models["lda"]))
results = resamples({name: models[name] for name in ["lda", "knn", "logistic"]})
print(summary(results, metric="ROC"))
print(summary(results.diff(metric="ROC")))
print(varImp(models["knn"]))
print(models["net"].bestTune)

tuned = tune(svm, "type ~ .", data=training, ranges={"cost": [1, 10], "gamma": [0.005, 0.02]})
print(summary(tuned))
machine = svm("type ~ .", data=training, cost=tuned.best_parameters.cost, gamma=tuned.best_parameters.gamma)
print(confusionMatrix(predict(machine, testing), testing["type"], positive="spam"))
features = d.columns.drop("type")
voted = knn(training[features], testing[features], training["type"], k=models["knn"].bestTune.k)
print(confusionMatrix(voted, testing["type"], positive="spam").byClass[["Sensitivity", "Specificity", "F1"]])

roc1 = roc(testing["type"], predict(models["knn"], testing, type="prob")["spam"])
roc2 = roc(testing["type"], predict(models["lda"], testing, type="prob")["spam"])
print(roc_test(roc1, roc2))
print(postResample(predict(models["net"], testing), testing["type"]))
