"""From the balance equations to the M/M/c/K and M/M/1/K distributions, and to one case."""

import math
from collections.abc import Sequence
from fractions import Fraction
from string.templatelib import Template

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.derivations.common import define_rho, equate, list_result_forms
from engine.analysis.bus.model_views import get_arrival_factor
from engine.arrays import Array
from engine.bus.birth_death import RandomBuses, SharedBus
from engine.bus.formulas import LAMBDA, RHO, clear_denominators
from engine.document.blocks import Block, Blocks, Equation, EquationSystem, Inline, Paragraph, Table
from engine.document.phrases import sum_products, sum_terms
from engine.symbolic.rational import Exact

MAX_LISTED_TERMS = 9
TOTAL_CAPTION = "The stationary distribution of the number of messages on all the buses."
# A distribution with more terms, or longer formulas, is tabulated downwards instead of across.
_MAX_COLUMN_TERMS, _MAX_ROW_LENGTH = 7, 60


def derive_shared(analysis: BaseBusAnalysis, system: SharedBus, formulas: Array | None) -> Blocks:
    """Derive the distribution of one queue. `formulas` are its terms in ρ, if there are any."""
    cores, multiple = system.cores, get_arrival_factor(analysis, system)
    symbol = t"π" if cores == analysis.inputs.cores else t"p"
    offered = t"ρ" if multiple == 1 else t"a"
    service = t"μ" if cores == 1 else t"min(n + 1, c) μ"
    yield Paragraph(
        t"In equilibrium, the flow from $n$ messages up to $n + 1$ equals the flow back down:"
    )
    yield Equation(t"{multiple * LAMBDA} · {symbol}[n] = {service} · {symbol}[n+1]")
    definition = t"" if multiple == 1 else t" and $a = {multiple * RHO}$"
    family = f"M/M/{'1' if cores == 1 else 'c'}{'' if system.places is None else '/K'}"
    yield Paragraph(
        t"With {define_rho(analysis)}{definition}, each term follows from the one before it, and "
        t"the terms sum to 1. This is the {family} distribution:"
    )
    yield EquationSystem(_state_general_form(symbol, offered, cores, system.places is None))
    sizes = t"$c = {cores}$"
    if system.places is not None:
        sizes += t", and the system holds at most $K = {system.capacity}$ messages"
    yield Paragraph(t"Here {sizes}:")
    weights = [_compute_weight(multiple * RHO, cores, n) for n in range(MAX_LISTED_TERMS + 1)]
    if system.places is None and cores < MAX_LISTED_TERMS:
        total = sum_terms([*weights[:cores], t"{weights[cores]} ÷ (1 − {multiple * RHO / cores})"])
    else:
        total = sum_terms(weights[: system.state_count], max_count=MAX_LISTED_TERMS)
    results = list_result_forms(analysis, _get_term(formulas, 0), _get_term(system.stationary, 0))
    yield Equation(equate(t"{symbol}[0]", t"1/{total}", *results))
    owner = f"the {system.kendall} queue" if cores == analysis.inputs.cores else "each bus"
    caption = t"The stationary distribution of {owner}: each term of that sum, times ${symbol}[0]$."
    yield from tabulate_distribution(analysis, symbol, formulas, system.stationary, caption)


def _state_general_form(
    symbol: Template, offered: Template, cores: int, is_unlimited: bool
) -> list[Template]:
    if cores == 1 and is_unlimited:
        return [t"{symbol}[n] = (1 − {offered}) {offered}^n, {offered} < 1"]
    if cores == 1:
        return [
            t"{symbol}[n] = {offered}^n {symbol}[0], 0 ≤ n ≤ K",
            t"{symbol}[0] = 1/(1 + {offered} + … + {offered}^K) = "
            t"(1 − {offered})/(1 − {offered}^(K+1)), {offered} ≠ 1",
        ]
    last = t"∞" if is_unlimited else t"K"
    return [
        t"{symbol}[n] = {offered}^n/n! · {symbol}[0], 0 ≤ n ≤ c",
        t"{symbol}[n] = {offered}^n/(c! c^(n−c)) · {symbol}[0], c < n"
        + (t"" if is_unlimited else t" ≤ K"),
        t"1/{symbol}[0] = Σ_(n=0)^c {offered}^n/n! + Σ_(n=c+1)^{last} {offered}^n/(c! c^(n−c))",
    ]


def _compute_weight(offered: Exact, cores: int, count: int) -> Exact:
    busy_cores = min(count, cores)
    return offered**count * Fraction(1, math.factorial(busy_cores) * cores ** (count - busy_cores))


def _get_term(values: Array | None, index: int) -> Exact | None:
    return None if values is None or index >= len(values) else values[index]


def derive_random(
    analysis: BaseBusAnalysis, system: RandomBuses, symbolic: RandomBuses | None
) -> Blocks:
    """Derive the distribution of independent buses from that of one."""
    single = system.single_bus
    if system.cores > 1:
        rate = get_arrival_factor(analysis, single) * LAMBDA
        yield Paragraph(
            t"Random routing splits the Poisson stream into independent streams of rate ${rate}$. "
            t"Each bus is then an {single.kendall} queue; call its distribution $p$."
        )
    yield from derive_shared(analysis, single, symbolic.marginal_distribution if symbolic else None)
    if system.cores > 1:
        yield Paragraph(t"The buses are independent, so their probabilities multiply:")
        if system.cores == 2:
            yield Equation(t"π[n] = Σ_k p[k] · p[n−k]")
        else:
            yield Equation(t"π[n] = Σ_(k_1+…+k_c=n) p[k_1] · … · p[k_c]")
        formulas = symbolic.stationary if symbolic else None
        yield from tabulate_distribution(analysis, t"π", formulas, system.stationary, TOTAL_CAPTION)


def convolve_pair(system: RandomBuses, count: int) -> Template | None:
    """Write π[count] of two buses as the sum of products of their own probabilities."""
    marginal = system.marginal_distribution
    counts = range(max(0, count + 1 - len(marginal)), min(count + 1, len(marginal)))
    if system.cores != 2:
        return None
    return sum_products((marginal[k], marginal[count - k]) for k in counts)


def tabulate_distribution(
    analysis: BaseBusAnalysis,
    symbol: Inline,
    formulas: Array | None,
    values: Array,
    caption: Inline,
) -> Blocks:
    """Yield the first terms of a distribution, as formulas and as numbers."""
    columns: list[tuple[Inline, Sequence[Inline]]] = []
    term_count = len(values if formulas is None else formulas)
    definition: list[Block] = []
    is_wide = term_count > _MAX_COLUMN_TERMS
    if formulas is not None and analysis.bus.separate.places is not None:
        numerators, denominator = clear_denominators(formulas[:MAX_LISTED_TERMS])
        is_wide |= sum(len(str(numerator)) for numerator in numerators) > _MAX_ROW_LENGTH
        if len(str(denominator)) <= _MAX_ROW_LENGTH:
            caption = t"{caption} Here $D = {denominator}$."
        else:
            definition = [Paragraph(t"The common denominator is"), Equation(t"D = {denominator}")]
        columns.append((t"${symbol}[n]$", [t"${numerator}/D$" for numerator in numerators]))
    elif formulas is not None:
        columns.append((t"${symbol}[n]$", list(formulas)))
    if not (columns and analysis.inputs.symbolic):
        columns.append(("value" if columns else t"${symbol}[n]$", list(values[:MAX_LISTED_TERMS])))
    header = [t"$n$", *(heading for heading, _ in columns)]
    rows = list(zip(range(MAX_LISTED_TERMS), *(cells for _, cells in columns), strict=False))
    if len(rows) < term_count:
        caption = t"{caption} The first {len(rows)} terms are listed."
    first_row, *other_rows = [header, *rows] if is_wide else zip(header, *rows, strict=True)
    yield Table(first_row, other_rows, caption)
    yield from definition
