"""The nnet package: multinomial logistic regression."""
