"""The layouts of `train`'s result. The capitals are those of `blueprints`; N counts the settings."""

from typing import Any

from hdda.io.models.layouts import Layout, Sizes

_FINAL_MODELS = "lm|glm|multinom|glmnet|plsr|lda|qda|naive_bayes|svm|sda|pamr|NeighbourModel|RuleModel"


def _model_fits(fit: Any, sizes: Sizes) -> bool:
    """The preprocessing takes the fit's variables, and gives those of the final model."""
    if fit.preProcess is not None and len(fit.preProcess._variables.indicator_names) != sizes["P"]:
        return False
    blueprint = fit._model._blueprint
    return blueprint.encoding is not None or blueprint.width == len(fit._feature_names)


LAYOUTS = {
    # The final model and the preprocessing come before the blueprint, as their features are not its own.
    "train": Layout(
        "r.caret.train_fit:TrainFit",
        f"_call Call; _classes ?Classes; _model {_FINAL_MODELS}; preProcess ?PreProcess; "
        "_blueprint Blueprint; method str; metric str; maximize bool; _performance TrainPerformance; "
        "_best int<N; _outline TrainOutline; _returned_resamples str",
        check=_model_fits,
        unsaved={"_training": None},
    ),
    "NeighbourModel": Layout(
        "r.caret.methods.neighbours:NeighbourModel",
        "_blueprint ColumnBlueprint; _classes ?Classes; _x f[n,P]; _response f[n]|i[n]<K; k int",
    ),
    "RuleModel": Layout(
        "r.caret.methods.rules:RuleModel", "rule str; _blueprint ColumnBlueprint; _fitted FittedMethod"
    ),
    "TrainPerformance": Layout(
        "r.caret.performance:Performance",
        "settings TrainSettings; names (str)[m]; resample_names (str)[r]; means ?f[N,m]; deviations ?f[N,m]; "
        "values ?f[r,N,m]; counts ?i[r,N,K,K]|f[r,N,K,K]; failures ((label)[3])",
        gives=lambda performance: {"N": len(performance.settings)},
    ),
    "TrainSettings": Layout(
        "r.caret.settings:Settings",
        "rows ({label})[n]; given_order (int<n)[n]; parameters (str)",
        gives=lambda settings: {"N": len(settings)},
    ),
    "TrainOutline": Layout(
        "r.caret.train_printout:Outline",
        "label str; n_samples int; n_final ?int; n_predictors int; resampling str; sizes (int); "
        "sampling ?str; selection str",
    ),
    "PreProcess": Layout(
        "r.caret.preprocess:PreProcess",
        "_variables Variables; _learnt Preprocessor; _n_complete int",
        check=lambda steps, sizes: (steps._learnt.kept < steps._variables.is_numeric.sum()).all(),
    ),
    "Preprocessor": Layout(
        "evaluation.preprocessing:Preprocessor",
        "recipe Recipe; kept i[p]; box_cox ?f[p]; yeo_johnson ?f[p]; means ?f[p]; deviations ?f[p]; "
        "ranges ?f[2,p]; medians ?f[p]; donors ?f[_,p]; rotation ?f[p,_]",
        check=lambda steps, sizes: steps.donors is None or len(steps.donors) >= steps.recipe.n_neighbours,
    ),
    "Recipe": Layout(
        "evaluation.preprocessing:Recipe",
        "steps (str); implied (str); variance_share num; n_components ?int; n_neighbours int; max_ratio num; "
        "min_percent num; max_correlation num; bounds (num)[2]; fudge num; least_distinct int",
    ),
}
