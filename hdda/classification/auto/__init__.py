"""The automatic rule: many linear rules, weighed by cross-validation and added into one.

In reading order; each module imports only from those below it.

=============  ===========================================================================
`rule`         which members are tried, and their prior weights
`ensemble`     choose the transform, refit the members that earn a weight, and add them up
`explanation`  the sentences of the printout
`validation`   the members' scores on held-out samples
`weighing`     from held-out scores to calibrated weights
`members`      the discriminant and logistic rules that are fitted to a view
`bands`        their shrinkage covariances, all from one pass over the data
`views`        the plain and the whitened views of a training set
`whitening`    common factors, correlated neighbours, and regressions on those
`view`         a training set under a linear map of its features
=============  ===========================================================================
"""
