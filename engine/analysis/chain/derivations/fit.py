"""A chain that is fitted to data: estimates, intervals, the likelihood and the test of order."""

from itertools import islice

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.document.blocks import Answer, Blocks, Equation, EquationSystem, Heading, Paragraph
from engine.document.phrases import pluralize, sum_terms, tabulate_matrix
from engine.errors import InputError
from engine.linalg import MAX_ELIMINATION_STATES
lazy from engine.estimation import WILSON_Z, Fit

_SIGNIFICANCE = 0.05
_MAX_TERMS = 9


def get_fit(analysis: BaseChainAnalysis) -> Fit:
    if analysis.model.fit is None:
        raise InputError("This quantity needs a chain that is fitted to data.")
    return analysis.model.fit


def _count_transitions(analysis: BaseChainAnalysis, source: str, target: str) -> tuple[int, int]:
    """Return the number of transitions from `source` to `target`, and to any state."""
    counts, row = get_fit(analysis).counts, analysis.chain.get_index(source)
    return int(counts[row, analysis.chain.get_index(target)]), int(counts[[row]].sum())


def derive_count(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    count, total = _count_transitions(analysis, source, target)
    yield Paragraph(
        t"{source} is followed by {target} in {Answer(count)} of its {total:,} transitions."
    )
    yield from derive_estimate(analysis, source, target)


def derive_estimate(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, (count, total) = analysis.chain, _count_transitions(analysis, source, target)
    if not total:
        yield Paragraph(t"The data has no transition from {source}, so it is made absorbing.")
        return
    row, column = chain.get_index(source), chain.get_index(target)
    value, (low, high) = chain.get_entry(row, column), get_fit(analysis).get_interval(row, column)
    estimate = t"P[{source},{target}] = {count} ÷ {total} = {value}"
    yield Equation(t'{estimate},  "95% interval" [{low:.3g}, {high:.3g}]')
    yield Heading("The maximum-likelihood estimate", 3)
    yield Paragraph(
        t"Let $n[i,j]$ count the transitions from $i$ to $j$, and $n[i]$ all those from $i$. Under "
        t"the condition that each row sums to 1, the log-likelihood $Σ_(i,j) n[i,j] ln P[i,j]$ is "
        t"greatest at the observed frequencies:"
    )
    yield Equation(t"P[i,j] = n[i,j]/n[i]")
    yield Heading("The Wilson interval", 3)
    yield Paragraph(
        t"It holds each probability from which the observed frequency lies within "
        t"$z = {WILSON_Z:.3g}$ standard errors. With $k = {count}$ and $n = {total}$:"
    )
    yield EquationSystem(
        [
            t"p = (k + z²/2 ± z sqrt(k(n − k)/n + z²/4))/(n + z²)",
            t"= {(low + high) / 2:.4g} ± {(high - low) / 2:.4g}",
            t"p ∈ [{low:.4g}, {high:.4g}]",
        ]
    )


def derive_interval(analysis: BaseChainAnalysis, source: str, target: str, *, end: str) -> Blocks:
    value = Answer(analysis.evaluate_quantity((f"interval_{end}", source, target)))
    yield Paragraph(t"The 95% interval for {source} → {target} has the {end} end {value}.")
    yield from derive_estimate(analysis, source, target)


def _list_counts(analysis: BaseChainAnalysis) -> list[tuple[int, int, int]]:
    """Return the row, the column and the count of the first observed transitions."""
    counts = get_fit(analysis).counts
    cells = islice(zip(*counts.nonzero(), strict=True), _MAX_TERMS)
    return [(int(row), int(column), int(counts[row, column])) for row, column in cells]


def derive_log_likelihood(analysis: BaseChainAnalysis) -> Blocks:
    chain, value = analysis.chain, get_fit(analysis).log_likelihood
    yield Paragraph(t"Given their first states, the sequences have log-likelihood {Answer(value)}.")
    terms = (t"{count} ln({chain.get_entry(i, j)})" for i, j, count in _list_counts(analysis))
    yield Equation(t"Σ_(i,j) n[i,j] ln P[i,j] = {sum_terms(terms)} = {value}")
    yield Paragraph(t"Each of the $n[i,j]$ transitions from $i$ to $j$ gives one factor $P[i,j]$.")


def derive_order_test(analysis: BaseChainAnalysis) -> Blocks:
    fit = get_fit(analysis)
    statistic, degrees, p_value = fit.order_test
    decision = "rejected" if p_value < _SIGNIFICANCE else "not rejected"
    yield Paragraph(t"Independence has the p-value {Answer(p_value)}: at 5% it is {decision}.")
    freedom = pluralize(degrees, "degree of freedom", "degrees of freedom")
    yield Paragraph(t"The likelihood-ratio statistic is $G = {statistic:.4g}$, with {freedom}.")
    yield Heading("The expected counts", 3)
    yield Paragraph(
        t"If the next state were independent of the present one, each count $n[i,j]$ would be "
        t"close to"
    )
    yield Equation(t'e[i,j] = ("total of row" i) · ("total of column" j) ÷ {fit.transition_count}')
    row_totals, column_totals = (np.ravel(fit.counts.sum(axis=axis)) for axis in (1, 0))
    frequencies = column_totals / fit.transition_count
    if len(fit.states) <= MAX_ELIMINATION_STATES:
        names, expected = analysis.chain.states, np.outer(row_totals, frequencies)
        yield tabulate_matrix(names, names, expected.round(2), "The counts under independence.")
    yield Heading("The likelihood-ratio test", 3)
    terms = (
        t"{count} ln({count}/{row_totals[i] * frequencies[j]:.4g})"
        for i, j, count in _list_counts(analysis)
    )
    yield EquationSystem(
        [t"G = 2 Σ_(i,j) n[i,j] ln(n[i,j]/e[i,j])", t"= 2 · {sum_terms(terms)}", t"= {statistic}"]
    )
    yield Paragraph(
        t"Under independence $G$ is approximately $χ²$, with one degree of freedom for each "
        t"further parameter of the chain: (rows − 1)(columns − 1) of the observed table."
    )
    yield Equation(t"P(χ²_{degrees} ≥ {statistic:.4g}) = {Answer(p_value)}")
