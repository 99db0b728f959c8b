"""Sentences that say what an ensemble chose, and why."""

from collections.abc import Mapping, Sequence

import numpy as np

from hdda.classification.auto.members import Member
from hdda.classification.auto.weighing import Weighing
from hdda.classification.transforms import TRANSFORMS, TransformName

MAX_NAMED = 3
_FEATURES = {
    "all": "all features",
    "graded": "features weighted by their F statistics",
    "bayes": "effects shrunk by empirical Bayes",
    1: "the best feature",
}


def explain(members: Sequence[Member], weighing: Weighing) -> list[str]:
    """Give each kind of rule's weight and best result, the leading members, and the ensemble's result."""
    if weighing.n_held_out == 0:
        return ["No class has two subjects, so no rule could be tested: the posteriors are not calibrated."]
    kinds = np.array([_kind(member) for member in members])
    results = []
    for kind in sorted(dict.fromkeys(kinds), key=lambda kind: -weighing.shares[kinds == kind].sum()):
        own = np.flatnonzero(kinds == kind)
        best = own[weighing.losses[own].argmin()]
        share, error, loss = weighing.shares[own].sum(), weighing.errors[best], weighing.losses[best]
        results.append(f"{kind} {share:.0%} (error {error:.3f}, log loss {loss:.3f})")
    n_kept = np.count_nonzero(weighing.shares)
    leaders = np.argsort(-weighing.shares, kind="stable")[: min(n_kept, MAX_NAMED)]
    named = (f"{_describe(members[i])} ({weighing.shares[i]:.0%})" for i in leaders)
    return [
        f"{len(members)} rules were weighed by their log loss on "
        f"{weighing.n_held_out} cross-validated samples, and {n_kept} kept.",
        f"Weight of each kind, with the result of its best rule: {'; '.join(results)}.",
        f"Heaviest: {'; '.join(named)}.",
        f"The ensemble has error {weighing.error:.3f} and log loss {weighing.loss:.3f} on those samples, "
        "which is optimistic because they chose it; compare() estimates the risk.",
    ]


def explain_transform(losses: Mapping[TransformName | None, float], n_held_out: int) -> str:
    """Give the result of each transform that was tried."""
    results = (
        f"{'raw features' if name is None else TRANSFORMS[name]} {loss:.3f}" for name, loss in losses.items()
    )
    return (
        "The features are not normal, so they are transformed unless doing less is clearly better. "
        f"Log loss on {n_held_out} cross-validated samples: {'; '.join(results)}."
    )


def _kind(member: Member) -> str:
    if member.view != "plain":
        return "sparse"
    return "low-rank" if member.model == "shrinkage" else member.model


def _describe(member: Member) -> str:
    if member.model == "logistic":
        return f"logistic with a ridge of {member.penalty:g}"
    score = {"plain": "", "marginal": " on t-scores"}.get(member.view, " on innovated scores")
    features = _FEATURES.get(member.features, f"the best {member.features} features")
    return f"{_kind(member)}{score} with {features}"
