"""From inputs to a chain. Definitions and chains are cached, together with their results."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from engine.analysis.base import Precision
from engine.chain import MarkovChain
from engine.errors import InputError, attach_filename
from engine.formats.chain.definition import ChainDefinition
from engine.formats.chain.loading import MAX_AUTO_EXACT_STATES
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.reader import read_chain
from engine.limits import Limits
from engine.linalg import MAX_EXACT_STATES
from engine.numbers import USE_DECIMALS, NumberInput
from engine.progress import report_progress
from engine.source import Source
from engine.symbolic.rational import Exact
lazy from engine.estimation import Fit

_MAX_AUTO_EXACT_BITS = 2_000
_MAX_AUTO_EXACT_OPERATIONS = 4_000_000


class ChainModel(NamedTuple):
    """A chain, and what its derivations need to know about its origin."""

    chain: MarkovChain
    parameter_values: Mapping[str, Fraction | None] = frozendict()
    fit: Fit | None = None
    damping: Exact | None = None


@lru_cache(maxsize=4)
def load_definition(source: Source, options: ReadOptions, limits: Limits) -> ChainDefinition:
    report_progress("Reading the chain")
    return read_chain(source, options, limits)


@lru_cache(maxsize=4)
def build_model(
    source: Source,
    options: ReadOptions,
    limits: Limits,
    values: frozendict[str, NumberInput],
    is_symbolic: bool,
    precision: Precision,
) -> ChainModel:
    """Build the chain for these parameter values, in the arithmetic that `precision` asks for."""
    definition = load_definition(source, options, limits)
    with attach_filename(source.name):
        is_exact = precision == "exact" or (
            precision == "auto" and definition.estimate_state_count(values) <= MAX_AUTO_EXACT_STATES
        )
        chain = definition.build(values, exact=is_exact, symbolic=is_symbolic)
        if precision == "exact" and not chain.field.is_exact:
            raise InputError(
                f"Exact results are limited to {MAX_EXACT_STATES:,} states, and to fewer in a "
                f"dense chain; got {chain.size:,}.",
                fixes=[USE_DECIMALS],
            )
    if precision == "auto" and not chain.parameters and _is_slow_in_fractions(chain):
        chain = chain.to_floats()
    return ChainModel(
        chain,
        definition.resolve_values(values, symbolic=is_symbolic),
        definition.fit,
        definition.get_damping(values, symbolic=is_symbolic),
    )


def _is_slow_in_fractions(chain: MarkovChain) -> bool:
    bits = chain.transitions.estimated_bits
    return bits > _MAX_AUTO_EXACT_BITS or chain.size**2 * (bits + 100) > _MAX_AUTO_EXACT_OPERATIONS
