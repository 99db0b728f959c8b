# Who has a baby of low weight? From a split, through train, to a confusion matrix and a ROC curve.
suppressMessages({library(caret); library(pROC)})

births <- read.csv("birthwt.csv")
births$low <- factor(births$low, labels = c("normal", "low"))

set.seed(1)
rows <- createDataPartition(births$low, p = 0.7, list = FALSE)
training <- births[rows, ]
testing <- births[-rows, ]

control <- trainControl("repeatedcv", number = 5, repeats = 3, classProbs = TRUE, summaryFunction = twoClassSummary)
fit <- train(low ~ age + lwt + factor(race) + smoke + ptl + ht + ui, data = training, method = "pls", tuneLength = 4,
             preProcess = c("center", "scale"), metric = "ROC", trControl = control)
print(fit)

print(confusionMatrix(predict(fit, testing), testing$low, positive = "low"))
risk <- predict(fit, testing, type = "prob")$low
curve <- roc(testing$low, risk, levels = c("normal", "low"), direction = "<")
print(auc(curve))
print(ci(curve))
