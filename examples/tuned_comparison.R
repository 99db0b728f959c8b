# Five tuned spam filters, compared by cross-validation and then on held-out e-mails.
library(caret)
library(class)
library(e1071)
library(pROC)
data(spam, package = "kernlab")
set.seed(1)
d <- spam[sample(nrow(spam), 800), ]
d <- d[, -nearZeroVar(d, freqCut = 99)]
rows <- createDataPartition(d$type, p = 0.7, list = FALSE)
steps <- preProcess(d[rows, ], method = c("YeoJohnson", "center", "scale"))
print(steps)
training <- predict(steps, d[rows, ])
testing <- predict(steps, d[-rows, ])

folds <- createFolds(training$type, k = 5, returnTrain = TRUE)
control <- trainControl(method = "cv", number = 5, index = folds, classProbs = TRUE,
                        summaryFunction = twoClassSummary)
fit <- function(...) train(type ~ ., data = training, metric = "ROC", trControl = control, ...)
models <- list(
  lda = fit(method = "lda"),
  knn = fit(method = "knn", tuneLength = 4),
  net = fit(method = "glmnet", tuneGrid = expand.grid(alpha = c(0.5, 1), lambda = c(0.01, 0.1))),
  logistic = fit(method = "glm")
)
print(models$knn)
print(confusionMatrix(models$lda))
results <- resamples(models[c("lda", "knn", "logistic")])
print(summary(results, metric = "ROC"))
print(summary(diff(results, metric = "ROC")))
print(varImp(models$knn))
print(models$net$bestTune)

tuned <- tune(svm, type ~ ., data = training, ranges = list(cost = c(1, 10), gamma = c(0.005, 0.02)))
print(summary(tuned))
machine <- svm(type ~ ., data = training, cost = tuned$best.parameters$cost, gamma = tuned$best.parameters$gamma)
print(confusionMatrix(predict(machine, testing), testing$type, positive = "spam"))
features <- names(d) != "type"
voted <- knn(training[features], testing[features], training$type, k = models$knn$bestTune$k)
print(confusionMatrix(voted, testing$type, positive = "spam")$byClass[c("Sensitivity", "Specificity", "F1")])

roc1 <- roc(testing$type, predict(models$knn, testing, type = "prob")$spam)
roc2 <- roc(testing$type, predict(models$lda, testing, type = "prob")$spam)
print(roc.test(roc1, roc2))
print(postResample(predict(models$net, testing), testing$type))
