"""Who has a baby of low weight? A port of tuning.R."""

from hdda import (
    auc,
    ci,
    confusionMatrix,
    createDataPartition,
    factor,
    predict,
    read_csv,
    roc,
    set_seed,
    train,
    trainControl,
    twoClassSummary,
)

births = read_csv("birthwt.csv")
births["low"] = factor(births["low"], labels=["normal", "low"])

set_seed(1)
rows = createDataPartition(births["low"], p=0.7, list=False)
training = births.iloc[rows]
testing = births.iloc[-rows]

control = trainControl("repeatedcv", number=5, repeats=3, classProbs=True, summaryFunction=twoClassSummary)
fit = train(
    "low ~ age + lwt + factor(race) + smoke + ptl + ht + ui",
    data=training,
    method="pls",
    tuneLength=4,
    preProcess=["center", "scale"],
    metric="ROC",
    trControl=control,
)
print(fit)

print(confusionMatrix(predict(fit, testing), testing["low"], positive="low"))
risk = predict(fit, testing, type="prob")["low"]
curve = roc(testing["low"], risk, levels=["normal", "low"], direction="<")
print(auc(curve))
print(ci(curve))
