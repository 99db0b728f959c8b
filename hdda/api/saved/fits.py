"""The layouts of the fits, and of their options. The capitals are those of `blueprints` and `rules`."""

from typing import Any

from hdda.io.models.layouts import Layout


def _fit(home: str, fields: str, blueprint: str = "Blueprint", **options: Any) -> Layout:
    return Layout(
        home, f"_call Call; _blueprint {blueprint}; {fields}", unsaved={"_training": None}, **options
    )


def _classifier(home: str, fields: str, **options: Any) -> Layout:
    return _fit(home, f"_classes Classes; {fields}", **options)


_REGRESSION = (
    "_linear LinearModel; family Family; _dispersion num; _n_omitted int; _column_means f[R]; "
    "_estimability ?EstimabilityTest"
)
_GLM = f"{_REGRESSION}; control {{label}}; null_deviance num; aic num; iter int; converged bool"
_HIDIMDA = (
    "_rule LinearRule; _means f[K,q]; _prior f[K]; SSig ?ShrunkenMatrix; SigFq ?FactorMatrix",
    lambda fit, sizes: sizes["q"] == fit.nvkpt,
)
_BAYES = "_rule NaiveBayes; laplace num"

FITS = {
    "lm": _fit("r.stats.lm_fit:LmFit", f"{_REGRESSION}; _weighted bool", "FormulaBlueprint"),
    "mlm": _fit(
        "r.stats.mlm:MlmFit",
        "_responses (str)[m]; _fits (lm)[m]; _error_covariance f[m,m]",
        "FormulaBlueprint",
    ),
    "glm": _fit("r.stats.glm_fit:GlmFit", _GLM, "FormulaBlueprint"),
    "glm_nb": _fit("r.mass.glm_nb_fit:NegbinFit", f"{_GLM}; _shape Shape", "Blueprint|ArrayBlueprint"),
    "polr": _classifier("r.mass.polr_fit:PolrFit", "_rule OrdinalFit; n num; _n_omitted int"),
    "logistf": _fit(
        "r.logistf.fit:LogistfFit",
        "_estimate FirthEstimate; alpha num; method_ci (str)[C]; _limits f[C,2]; _chi_squares f[C]",
    ),
    "multinom": _classifier(
        "r.nnet.fit:Multinom", "_rule MultinomialFit; _is_binary bool; _total_weight num"
    ),
    "glmnet": _fit(
        "r.glmnet.fit:GlmnetFit",
        "_classes ?Classes; _path LassoPath; _family LassoFamily; _options PathOptions; _intercept bool; "
        "_weighted bool; _sparse bool; nobs int; offset bool",
        check=lambda fit, sizes: (
            len(fit._path.solutions.responses) == (sizes.get("K") if fit._family.name == "multinomial" else 1)
        ),
    ),
    "cv_glmnet": _fit(
        "r.glmnet.cv:CvGlmnet", "cvm f[S]; cvsd f[S]; name str; _chosen (int<S)[2]; glmnet_fit glmnet"
    ),
    "plsr": _fit(
        "r.pls.fit:ComponentRegression",
        "_model ComponentModel; _loadings f[P,D]; _weights ?f[P,D]; _responses (str)[M]; _explained f[D]; "
        "_segments str; Xtotvar num; method str; center bool",
    ),
    "prcomp": _fit(
        "r.stats.prcomp:PrincipalComponentsFit",
        "sdev f[_]; _axes f[P,k]; _centre ?f[P]; _scale ?f[P]",
        check=lambda fit, sizes: sizes["k"] <= len(fit.sdev),
    ),
    "regsubsets": _fit(
        "r.leaps.fit:Subsets",
        "_problem LeastSquaresSummary; _order i[P]<P; _members b[s,P]; _rss f[s]; _forced (int<P)[2]; "
        "_rank int<P+1; sserr num; nn int; nbest int; method str; intercept bool",
    ),
    "lda": _classifier("r.mass.lda:LdaFit", "_rule Discriminants; _prior f[K]; _means f[K,P]"),
    "qda": _classifier("r.mass.qda:QdaFit", "_rule Quadratic; _prior f[K]; _means f[K,P]"),
    "naiveBayes": _classifier("r.e1071.naive_bayes:NaiveBayesFit", "_rule NaiveBayes; _title str"),
    "naive_bayes": _classifier(
        "r.naivebayes.general:GeneralBayesFit", f"{_BAYES}; usekernel bool; usepoisson bool"
    ),
    "multinomial_naive_bayes": _classifier("r.naivebayes.counts:MultinomialBayesFit", _BAYES),
    "bernoulli_naive_bayes": _classifier("r.naivebayes.counts:BernoulliBayesFit", _BAYES),
    "svm": _fit(
        "r.e1071.svm_fit:Svm",
        "_classes ?Classes; _machine Machine; _parameters SvmParameters; _scaling SvmScaling; "
        "_sigmoids ?f[2,H]; _cross ?SvmValidation",
    ),
    "sda": _classifier(
        "r.sda.fit:SdaFit", "_rule LinearRule; _prior f[K]; _intensities (num)[3]; _diagonal bool"
    ),
    "pamr": _classifier(
        "r.pamr.fit:PamrFit",
        "_gene_subset ?i[=P]<P; _rule Centroids; threshold f[t]; _sizes i[t]; errors i[t]; _means f[K,P]; "
        "_origin ?f[P]; _options PamrOptions",
    ),
    "rda": _classifier(
        "r.rda.fit:Rda",
        "_errors i[A,D]; _grid RdaAxes; _rule RdaGrid; reg str; _prior f[K]; "
        "_contrasts f[K,P]; _genelist bool",
    ),
    "hidimda_canonical": _classifier("r.hidimda.forms:CanonicalFit", _HIDIMDA[0], check=_HIDIMDA[1]),
    "hidimda_classification": _classifier(
        "r.hidimda.forms:ClassificationFit", _HIDIMDA[0], check=_HIDIMDA[1]
    ),
    "discriminant": _classifier(
        "api.discriminant:DiscriminantFit",
        "_rule TransformedRule; selected i[_]<P; notes (str); settings DiscriminantOptions; _prior f[K]; "
        "_score_name str; _feature_scores f[K,P]",
    ),
    "rule": _classifier("api.rule:RuleFit", "_rule FittedMethod; rule str; _identifiers (str)"),
}

LAYOUTS = {
    **FITS,
    "Family": Layout(
        "r.stats.families:GlmFamily", "family str; link str; _theta ?num", lambda family, sizes: family._core
    ),
    "SvmParameters": Layout(
        "classification.svm:SvmParameters",
        "type str; kernel SvmKernel; cost num; nu num; epsilon num; class_weights ?f[K]; tolerance num; "
        "shrinking bool; cache_size num",
    ),
    "SvmScaling": Layout(
        "r.e1071.svm_fit:Scaling", "columns b[P]; centre f[P]; scale f[P]; y_centre num; y_scale num"
    ),
    "SvmValidation": Layout(
        "r.e1071.svm_fit:CrossValidation", "by_fold f[_]; total num; squared_correlation ?num"
    ),
    "PamrOptions": Layout(
        "r.pamr.settings:PamrOptions",
        "threshold_scale f[K]; se_scale f[K]; prior f[K]; offset_percent num; scale_sd bool; "
        "sign_contrast str; normal ?int<K",
    ),
    "RdaAxes": Layout("r.rda.grids:Grid", "alpha f[A]; delta f[D]"),
    "ShrunkenMatrix": Layout("r.hidimda.forms:ShrunkenMatrix", "Intst num; D f[_]"),
    "FactorMatrix": Layout("r.hidimda.forms:FactorMatrix", "B f[q,_]; D f[q]"),
    "DiscriminantOptions": Layout(
        "api.discriminant:DiscriminantOptions",
        "covariance str; score str; select ?label; q ?label; seed int; transform ?str",
    ),
}
