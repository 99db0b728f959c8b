from . import datasets as datasets
from .api.compare import compare as compare
from .api.discriminant import discriminant as discriminant
from .api.risk import risk as risk
from .conditions import HddaWarning as HddaWarning
from .r.base.factors import cut, droplevels, factor, relevel
from .r.base.random import rbinom, rnorm, runif, sample, sample_rows, set_seed
from .r.base.scale import scale
from .r.base.table import prop_table, table
from .r.boot import cv_glm
from .r.corpcor import cor_shrink, cov_shrink, invcov_shrink, var_shrink
from .r.e1071.naive_bayes import naiveBayes
from .r.e1071.svm import svm
from .r.fdrtool import fdrtool, fndr_cutoff, hc_score, hc_thresh
from .r.generics import (
    AIC,
    BIC,
    add1,
    anova,
    coef,
    confint,
    confint_default,
    cooks_distance,
    deviance,
    df_residual,
    drop1,
    extractAIC,
    fitted,
    hatvalues,
    logLik,
    nobs,
    plot,
    predict,
    residuals,
    rstandard,
    rstudent,
    step,
    summary,
    update,
    vcov,
)
from .r.glmnet.cv import cv_glmnet
from .r.glmnet.path import glmnet
from .r.hidimda.classifiers import Dlda, Mlda, RFlda, Slda
from .r.hidimda.crossval import DACrossVal
from .r.hidimda.select import SelectV
from .r.locfdr import locfdr
from .r.mass.lda import lda
from .r.mass.qda import qda
from .r.nnet.multinom import multinom
from .r.pamr.adaptthresh import pamr_adaptthresh
from .r.pamr.cv import pamr_cv
from .r.pamr.fdr import pamr_fdr
from .r.pamr.reports import pamr_confusion, pamr_listgenes
from .r.pamr.train import pamr_predict, pamr_train
from .r.rda.cv import rda_cv
from .r.rda.fit import rda
from .r.sda.centroids import centroids
from .r.sda.fit import sda
from .r.sda.ranking import catscore, sda_ranking
from .r.stats.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from .r.stats.glm import glm, glm_control
from .r.stats.lm import lm
from .r.stats.model import formula, model_frame, model_matrix
from .r.stats.p_adjust import p_adjust
from .r.utils.rdata import load, readRDS
from .r.utils.text import read_csv, read_csv2, read_table

__version__: str
