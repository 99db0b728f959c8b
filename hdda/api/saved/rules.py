"""The layouts of the rules and estimates. The capitals are those of `blueprints`; S counts solutions."""

from typing import Any

import numpy as np

from hdda.io.models.layouts import Layout, Sizes

GROUPS = {
    "Scorer": "LinearRule|TransformedRule|Discriminant|LinearEnsemble|LassoRule|NaiveBayes|NeighbourRule|"
    "PlsRule|QuadraticRule|SupportVectorRule",
    "LassoFamily": "Gaussian|Poisson|Binomial|Multinomial",
}


def _bayes_fits(rule: Any, sizes: Sizes) -> bool:
    """Each feature belongs to exactly one part."""
    continuous, categorical, counts = rule.continuous, rule.categorical, rule.counts
    n_continuous = 0 if continuous is None else continuous.n_features
    n_counts = 0 if counts is None else len(counts.rates)
    n_factors = 0 if categorical is None else len(categorical.starts) - 1
    split = rule.is_count is None or (len(rule.is_count), rule.is_count.sum()) == (
        n_continuous + n_counts,
        n_counts,
    )
    whole = rule.n_features in (sizes.get("P"), sizes.get("V"))
    return (
        split
        and whole
        and (rule.is_numeric.sum(), (~rule.is_numeric).sum()) == (n_continuous + n_counts, n_factors)
    )


def _tables_fit(tables: Any, sizes: Sizes) -> bool:
    starts = tables.starts
    return len(starts) > 1 and starts[0] == 0 and starts[-1] == sizes["r"] and (np.diff(starts) > 0).all()


def _machine_fits(machine: Any, sizes: Sizes) -> bool:
    n_functions = max(len(machine.pairs), 1)
    by_class = not len(machine.classes) or (len(machine.n_support), machine.n_support.sum()) == (
        sizes["m"],
        sizes["s"],
    )
    return by_class and len(machine.rho) == n_functions and machine.dual.shape[1] == max(sizes["m"] - 1, 1)


def _factor_fits(factorization: Any, sizes: Sizes) -> bool:
    return bool((np.diff(factorization.kept) > 0).all() and factorization.r_factor.flags.f_contiguous)


LAYOUTS = {
    "LinearRule": Layout(
        "classification.linear:LinearRule",
        "features ?i[_]<P; center f[q]; weights f[K,q]; intercepts f[K]",
        check=lambda rule, sizes: sizes["q"] == (sizes["P"] if rule.features is None else len(rule.features)),
    ),
    "NormalScores": Layout("classification.transforms:NormalScores", "name str; knots f[8,P]; scores f[8,P]"),
    "TransformedRule": Layout(
        "classification.transforms:TransformedRule", "transform ?NormalScores; linear LinearRule"
    ),
    "Discriminant": Layout(
        "classification.discriminant:Discriminant", "rule LinearRule; screen ?label; notes (str)"
    ),
    "LinearEnsemble": Layout(
        "classification.auto.ensemble:LinearEnsemble",
        "rule LinearRule; transform ?NormalScores; selected i[_]<P; notes (str)",
        unsaved={"shares": {}},
    ),
    "Discriminants": Layout(
        "classification.canonical:Discriminants",
        "center f[P]; axes f[d,P]; class_points f[K,d]; singular_values f[d]; counts i[K]; rank int",
    ),
    "Quadratic": Layout(
        "classification.quadratic:Quadratic", "means f[K,P]; spherings f[K,P,P]; counts i[K]; divisors i[K]"
    ),
    "QuadraticRule": Layout("evaluation.methods:QuadraticRule", "quadratic Quadratic; prior f[K]"),
    "Centroids": Layout(
        "classification.shrunken_centroids:Centroids",
        "center f[P]; deviations f[P]; offset num; scales f[K]; contrasts f[K,P]",
    ),
    "RidgePath": Layout(
        "classification.rda:RidgePath", "center f[P]; coefficients f[A,K,P]; units ?f[P]; deltas f[A,D]"
    ),
    "RdaGrid": Layout("classification.rda:RdaGrid", "quadratic f[A,D,K]; fitted i[A,D,0]; path RidgePath"),
    "NaiveBayes": Layout(
        "classification.bayes.rule:NaiveBayes",
        "prior f[K]; is_numeric b[_]; continuous ?NormalFeatures|KernelFeatures; "
        "categorical ?CategoricalFeatures; counts ?CountFeatures; is_count ?b[_]",
        check=_bayes_fits,
    ),
    "NormalFeatures": Layout(
        "classification.bayes.normal:NormalFeatures", "means f[K,q]; deviations f[K,q]; pooled f[q]"
    ),
    "KernelFeatures": Layout(
        "classification.bayes.kernel_density:KernelFeatures",
        "starts f[K,q]; steps f[K,q]; densities f[K,q,512]; bandwidths f[K,q]; tail_widths f[K,q]; "
        "counts f[K,q]",
    ),
    "CategoricalFeatures": Layout(
        "classification.bayes.categorical:CategoricalFeatures",
        "counts i[r,K]; starts i[F+1]<r+1; laplace num",
        _tables_fit,
    ),
    "CountFeatures": Layout(
        "classification.bayes.counts:CountFeatures",
        "distribution str; rates f[q,K]; totals f[t,K]",
        check=lambda counts, sizes: sizes["t"] in (1, sizes["q"]),
    ),
    "SvmKernel": Layout("classification.svm:Kernel", "name str; gamma num; degree int; coef0 num"),
    "Machine": Layout(
        "classification.svm:Machine",
        "kernel SvmKernel; classes i[m]<K; support i[s]; n_support i[_]; dual f[s,_]; rho f[h]; origin f[P]; "
        "vectors f[s,P]; hyperplanes ?f[P,h]",
        check=_machine_fits,
        gives=lambda machine: {"=H": len(machine.rho)},
    ),
    "SupportVectorRule": Layout(
        "classification.svm:SupportVectorRule",
        "machine Machine; centre f[P]; inverse_scale f[P]; n_features int",
    ),
    "NeighbourRule": Layout(
        "classification.knn:NeighbourRule",
        "rows f[n,P]; labels i[n]<K; proportions f[K]; centre f[P]; inverse_scale f[P]; k int<n+1",
        check=lambda rule, sizes: rule.k > 0,
    ),
    "ComponentModel": Layout(
        "regression.components:ComponentModel",
        "centre f[P]; inverse_scale ?f[P]; projection f[P,d]; y_centre f[m]; y_loadings f[m,d]",
        gives=lambda model: {"M": len(model.y_centre), "D": model.n_components},
    ),
    "LeastSquaresSummary": Layout(
        "regression.subsets:LeastSquaresSummary",
        "root f[_,P+1]; means f[P+1]; lengths f[P+1]; total_weight num",
    ),
    "PlsRule": Layout(
        "classification.pls:PlsRule",
        "model ComponentModel; ncomp int<D+1",
        check=lambda rule, sizes: sizes["M"] == sizes["K"],
    ),
    "FittedMethod": Layout(
        "evaluation.rules:FittedMethod",
        "columns ?i[=P]<P; gives_posteriors bool; shifts ?f[K]; reads_mixed bool; scorer Scorer",
    ),
    "LassoRule": Layout(
        "classification.lasso:LassoRule",
        "solution Solutions",
        check=lambda rule, sizes: len(rule.solution.responses) in (sizes["K"], 1 if sizes["K"] == 2 else 0),
    ),
    "Predictors": Layout(
        "regression.lasso.path:Predictors",
        "intercepts f[S]; features i[q]<P; coefficients f[q,S]",
        gives=lambda predictors: {"S": len(predictors.intercepts)},
    ),
    "Solutions": Layout(
        "regression.lasso.path:Solutions", "responses (Predictors)", lambda s, sizes: s.responses
    ),
    "LassoPath": Layout(
        "regression.lasso.path:Path",
        "lambdas f[S]; explained f[S]; solutions Solutions; null_deviance num; passes int; cut_short ?str",
    ),
    **{name: Layout(f"regression.lasso.families:{name}", "") for name in GROUPS["LassoFamily"].split("|")},
    "PathOptions": Layout(
        "regression.lasso.problem:PathOptions",
        "alpha num; grouped bool; standardize bool; penalty ?f[P]; lower ?f[P]; upper ?f[P]; lambdas ?f[_]; "
        "n_lambdas int; min_ratio ?num; start_at_null bool; min_length num; min_gain num; max_explained num; "
        "max_nonzero num; max_used num; tolerance num; max_passes num",
    ),
    "Factorization": Layout(
        "regression.factorization:Factorization",
        "intercept bool; centre f[C]; inverse_scale f[C]; kept i[r]<C; r_factor f[r,r]",
        check=_factor_fits,
    ),
    "LinearModel": Layout(
        "regression.prediction:LinearModel",
        "factorization Factorization; scaled_coef f[C]; coefficients f[C]; deviance num; n_rows int; "
        "n_observations int",
        gives=lambda model: {"R": len(model.factorization.kept)},
    ),
    "EstimabilityTest": Layout(
        "regression.prediction:EstimabilityTest",
        "factorization Factorization; mixture f[C]; relation f[C]; size num",
    ),
    "OrthonormalBasis": Layout(
        "regression.orthonormal:OrthonormalBasis",
        "factorization Factorization",
        gives=lambda basis: {"R": len(basis.factorization.kept)},
    ),
    "FirthEstimate": Layout(
        "regression.firth:FirthEstimate",
        "basis OrthonormalBasis; x f[R]; root f[R,_]; log_likelihoods (num)[2]; iterations (int)[2]; "
        "converged bool; penalised bool; corrected bool; n num",
    ),
    "OrdinalFit": Layout(
        "regression.ordinal:OrdinalFit",
        "method str; basis OrthonormalBasis; x f[m]; information f[m,m]; deviance num; iterations int; "
        "converged bool; separated bool",
        check=lambda fit, sizes: sizes["m"] == sizes["R"] + sizes["K"] - 2,
    ),
    "MultinomialFit": Layout(
        "regression.multinomial:MultinomialFit",
        "coefficients f[C,K-1]; probabilities f[0,K]; objective num; iterations int; converged bool; "
        "separated bool; basis f[C,r]; information f[m,m]",
        check=lambda fit, sizes: sizes["m"] == sizes["r"] * (sizes["K"] - 1),
    ),
    "Shape": Layout("regression.negative_binomial:Shape", "theta num; standard_error num; unbounded bool"),
}
