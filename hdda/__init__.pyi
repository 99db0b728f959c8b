from . import datasets as datasets, sklearn as sklearn
from .api.compare import compare as compare
from .api.discriminant import discriminant as discriminant
from .api.reading import read_data as read_data
from .api.risk import risk as risk
from .api.saved.files import load_model as load_model, save_model as save_model
from .conditions import HddaWarning as HddaWarning
from .r.base.expand_grid import expand_grid as expand_grid
from .r.base.factors import cut as cut, droplevels as droplevels, factor as factor, relevel as relevel
from .r.base.random import (
    rbinom as rbinom,
    rnorm as rnorm,
    runif as runif,
    sample as sample,
    sample_rows as sample_rows,
    set_seed as set_seed,
)
from .r.base.scale import scale as scale
from .r.base.table import addmargins as addmargins, prop_table as prop_table, table as table
from .r.boot.boot import boot as boot
from .r.boot.cv_glm import cv_glm as cv_glm
from .r.boot.intervals import boot_ci as boot_ci
from .r.boot.logit import inv_logit as inv_logit, logit as logit
from .r.broom.augment import augment as augment
from .r.broom.glance import glance as glance
from .r.broom.tidy import tidy as tidy
from .r.car.anova import Anova as Anova
from .r.car.vif import vif as vif
from .r.caret.confusion import confusionMatrix as confusionMatrix
from .r.caret.control import trainControl as trainControl
from .r.caret.filters import findCorrelation as findCorrelation, nearZeroVar as nearZeroVar
from .r.caret.importance import varImp as varImp
from .r.caret.measures import (
    MAE as MAE,
    RMSE as RMSE,
    defaultSummary as defaultSummary,
    mnLogLoss as mnLogLoss,
    postResample as postResample,
    twoClassSummary as twoClassSummary,
)
from .r.caret.preprocess import preProcess as preProcess
from .r.caret.rates import (
    F_meas as F_meas,
    negPredValue as negPredValue,
    posPredValue as posPredValue,
    precision as precision,
    recall as recall,
    sensitivity as sensitivity,
    specificity as specificity,
)
from .r.caret.resamples import resamples as resamples
from .r.caret.splits import (
    createDataPartition as createDataPartition,
    createFolds as createFolds,
    createMultiFolds as createMultiFolds,
    createResample as createResample,
    downSample as downSample,
    groupKFold as groupKFold,
    upSample as upSample,
)
from .r.caret.train import train as train
from .r.caret.train_fit import getTrainPerf as getTrainPerf
from .r.catools import sample_split as sample_split
from .r.class_ import knn as knn, knn_cv as knn_cv
from .r.corpcor import (
    cor_shrink as cor_shrink,
    cov_shrink as cov_shrink,
    invcov_shrink as invcov_shrink,
    var_shrink as var_shrink,
)
from .r.e1071.naive_bayes import naiveBayes as naiveBayes
from .r.e1071.svm import svm as svm
from .r.e1071.tune import tune as tune, tune_knn as tune_knn, tune_svm as tune_svm
from .r.e1071.tune_control import tune_control as tune_control
from .r.fdrtool import (
    fdrtool as fdrtool,
    fndr_cutoff as fndr_cutoff,
    hc_score as hc_score,
    hc_thresh as hc_thresh,
)
from .r.generics import (
    AIC as AIC,
    BIC as BIC,
    coef as coef,
    coefficients as coefficients,
    confint as confint,
    confint_default as confint_default,
    cooks_distance as cooks_distance,
    deviance as deviance,
    df_residual as df_residual,
    extractAIC as extractAIC,
    fitted as fitted,
    fitted_values as fitted_values,
    hatvalues as hatvalues,
    logLik as logLik,
    nobs as nobs,
    plot as plot,
    predict as predict,
    resid as resid,
    residuals as residuals,
    rstandard as rstandard,
    rstudent as rstudent,
    summary as summary,
    update as update,
    vcov as vcov,
)
from .r.glmnet.assess import assess_glmnet as assess_glmnet
from .r.glmnet.cv import cv_glmnet as cv_glmnet
from .r.glmnet.path import glmnet as glmnet
from .r.goodness_of_fit import hoslem_test as hoslem_test, pR2 as pR2
from .r.hidimda.classifiers import Dlda as Dlda, Mlda as Mlda, RFlda as RFlda, Slda as Slda
from .r.hidimda.crossval import DACrossVal as DACrossVal
from .r.hidimda.select import SelectV as SelectV
from .r.leaps.regsubsets import regsubsets as regsubsets
from .r.lmtest.coeftest import coeftest as coeftest
from .r.lmtest.lrtest import lrtest as lrtest
from .r.locfdr import locfdr as locfdr
from .r.logistf.logistf import (
    logistf as logistf,
    logistf_control as logistf_control,
    logistpl_control as logistpl_control,
)
from .r.mass.glm_nb import glm_nb as glm_nb, negative_binomial as negative_binomial
from .r.mass.lda import lda as lda
from .r.mass.polr import polr as polr
from .r.mass.qda import qda as qda
from .r.mass.step_aic import stepAIC as stepAIC
from .r.naivebayes.counts import (
    bernoulli_naive_bayes as bernoulli_naive_bayes,
    multinomial_naive_bayes as multinomial_naive_bayes,
)
from .r.naivebayes.general import naive_bayes as naive_bayes
from .r.nnet.multinom import multinom as multinom
from .r.pamr.adaptthresh import pamr_adaptthresh as pamr_adaptthresh
from .r.pamr.cv import pamr_cv as pamr_cv
from .r.pamr.fdr import pamr_fdr as pamr_fdr
from .r.pamr.reports import pamr_confusion as pamr_confusion, pamr_listgenes as pamr_listgenes
from .r.pamr.train import pamr_predict as pamr_predict, pamr_train as pamr_train
from .r.pls.extract import (
    MSEP as MSEP,
    RMSEP as RMSEP,
    explvar as explvar,
    loadings as loadings,
    scores as scores,
    validationplot as validationplot,
)
from .r.pls.mvr import pcr as pcr, plsr as plsr
from .r.proc.comparison import roc_test as roc_test
from .r.proc.coords import coords as coords
from .r.proc.multiclass import multiclass_roc as multiclass_roc
from .r.proc.roc import auc as auc, ci as ci, ci_auc as ci_auc, ci_se as ci_se, roc as roc
from .r.r_squared import R2 as R2
from .r.rda.cv import rda_cv as rda_cv
from .r.rda.fit import rda as rda
from .r.rocr.performance import performance as performance
from .r.rocr.prediction import prediction as prediction
from .r.sandwich import vcovHC as vcovHC
from .r.sda.centroids import centroids as centroids
from .r.sda.fit import sda as sda
from .r.sda.ranking import catscore as catscore, sda_ranking as sda_ranking
from .r.stats.anova import anova as anova
from .r.stats.contrasts import (
    contr_helmert as contr_helmert,
    contr_poly as contr_poly,
    contr_sum as contr_sum,
    contr_treatment as contr_treatment,
    contrasts as contrasts,
    set_contrasts as set_contrasts,
)
from .r.stats.distributions import (
    dbinom as dbinom,
    dnorm as dnorm,
    pbinom as pbinom,
    pchisq as pchisq,
    pf as pf,
    plogis as plogis,
    pnorm as pnorm,
    pt as pt,
    qchisq as qchisq,
    qf as qf,
    qlogis as qlogis,
    qnorm as qnorm,
    qt as qt,
)
from .r.stats.drop1_add1 import add1 as add1, drop1 as drop1
from .r.stats.families import (
    Gamma as Gamma,
    binomial as binomial,
    gaussian as gaussian,
    inverse_gaussian as inverse_gaussian,
    poisson as poisson,
    quasibinomial as quasibinomial,
    quasipoisson as quasipoisson,
)
from .r.stats.glm import glm as glm, glm_control as glm_control
from .r.stats.htests.correlation import cor_test as cor_test
from .r.stats.htests.counts import (
    binom_test as binom_test,
    chisq_test as chisq_test,
    fisher_test as fisher_test,
    mcnemar_test as mcnemar_test,
)
from .r.stats.htests.location import (
    shapiro_test as shapiro_test,
    t_test as t_test,
    wilcox_test as wilcox_test,
)
from .r.stats.lm import lm as lm
from .r.stats.model_frame import (
    as_formula as as_formula,
    formula as formula,
    model_frame as model_frame,
    model_matrix as model_matrix,
    reformulate as reformulate,
)
from .r.stats.p_adjust import p_adjust as p_adjust
from .r.stats.prcomp import biplot as biplot, prcomp as prcomp, screeplot as screeplot
from .r.stats.step import step as step
from .r.utils.rdata import load as load, readRDS as readRDS
from .r.utils.text import read_csv as read_csv, read_csv2 as read_csv2, read_table as read_table

__version__: str
