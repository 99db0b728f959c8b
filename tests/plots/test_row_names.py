"""Plots with a row for each gene name the genes, and no two names overprint."""

from itertools import pairwise

import numpy as np
import pytest
from matplotlib import pyplot

from hdda.plots.centroids import plot_centroids
from hdda.plots.ranking import plot_ranking


def ranking(scores, genes, classes, axes=None):
    return plot_ranking(scores, genes, classes, "t", axes=axes)


def draw(plot, count, axes=None):
    genes = [f"gene{j}" for j in range(count)]
    ax = plot(np.random.default_rng(0).normal(size=(2, count)), genes, ["a", "b"], axes)[0]
    ax.figure.draw_without_rendering()
    labels = ax.get_yticklabels()
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in pairwise(labels))
    assert [label.get_text() for label in labels] == [genes[row] for row in ax.get_yticks()]
    return ax


@pytest.mark.parametrize(("plot", "count"), [(ranking, 1), (ranking, 120), (plot_centroids, 120)])
def test_every_gene_is_named(plot, count):
    assert len(draw(plot, count).get_yticks()) == count


@pytest.mark.parametrize("plot", [ranking, plot_centroids])
def test_axes_too_small_for_every_name_say_so(plot):
    ax = draw(plot, 200, pyplot.subplots(1, 2, figsize=(6, 4), sharey=True)[1])
    assert f"one in {ax.get_yticks()[1]} is named" in ax.get_ylabel()
