# Four childhood tumours (Khan et al. 2001): a multinomial lasso that is saved, and applied to later samples.
library(caret)
library(glmnet)
data(khan2001, package = "sda")
tumour <- khan2001$y != "non-SRBCT"
x <- khan2001$x[tumour, nzchar(colnames(khan2001$x))]
x <- x[, !duplicated(colnames(x))]
y <- droplevels(khan2001$y[tumour])
known <- x[1:63, ]
later <- x[-(1:63), ]
genes <- names(sort(apply(known, 2, var), decreasing = TRUE))[1:500]

pca <- prcomp(known[, genes], scale. = TRUE)
print(summary(pca)$importance[, 1:4])
set.seed(1)
folds <- trainControl(method = "cv", number = 5)
print(train(known[, genes], y[1:63], method = "knn", preProcess = "pca", trControl = folds))

# hdda solves each penalty to the optimum. R needs a small thresh to get as near.
set.seed(1)
cv <- cv.glmnet(known[, genes], y[1:63], family = "multinomial", nfolds = 5, nlambda = 30,
                lambda.min.ratio = 0.05, thresh = 1e-14, maxit = 1e7)
print(cv)
for (class in levels(y)) {
  b <- coef(cv)[[class]][-1, 1]
  cat(class, "\n")
  print(round(sort(b[b != 0], decreasing = TRUE), 2))
}

path <- tempfile()
saveRDS(cv, path)
model <- readRDS(path)
scores <- assess.glmnet(model, newx = later[, genes], newy = y[-(1:63)])
cat(sprintf("Later samples: deviance %.3f, error %.3f\n", scores$deviance, scores$class))
sureness <- apply(predict(model, later[, genes], type = "response")[, , 1], 1, max)
cat(sprintf("The least certain is %s, at %.3f\n", names(which.min(sureness)), min(sureness)))
print(table(predicted = predict(model, later[, genes], type = "class"), truth = y[-(1:63)]))
