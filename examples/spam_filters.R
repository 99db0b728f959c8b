# Naive Bayes against linear and quadratic discriminant analysis, on held-out e-mails.
library(e1071)
library(MASS)
data(spam, package = "kernlab")
d <- data.frame(log(spam[1:57] + 0.1), type = spam$type)
set.seed(1)
rows <- sample(nrow(d), 3000)
train <- d[rows, ]
test <- d[-rows, ]

few <- type ~ free + remove + hp + charExclamation + charDollar + capitalAve
bayes <- naiveBayes(few, data = train)
print(bayes)
quadratic <- qda(few, data = train)
print(quadratic)
linear <- lda(type ~ ., data = train)

predictions <- list(
  bayes = predict(bayes, test),
  qda = predict(quadratic, test)$class,
  lda = predict(linear, test)$class
)
for (name in names(predictions)) {
  wrong <- predictions[[name]] != test$type
  cat(sprintf("%s: error %.4f, se %.4f\n", name, mean(wrong), sqrt(mean(wrong) * mean(!wrong) / length(wrong))))
  print(table(predicted = predictions[[name]], truth = test$type))
}

# Losing a real message costs more than seeing a spam.
cautious <- predict(linear, test)$posterior[, "spam"] > 0.9
print(round(prop.table(table(blocked = cautious, truth = test$type), 2), 3))
