"""Sample paths, and their averages beside the exact values."""

from typing import NamedTuple

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.quantity import QuantityKey
from engine.chain.sample_paths import SamplePaths, run_sample_paths
from engine.document.blocks import Value

_MAX_COMPARED_VALUES = 8


class PathComparison(NamedTuple):
    """A quantity's estimate from sample paths, None if there is none yet, and its exact value."""

    label: str
    sampled: float | None
    exact: Value
    key: QuantityKey


def sample_paths(analysis: BaseChainAnalysis, step_count: int) -> SamplePaths:
    """Run the chain for `step_count` moves, starting again after each absorption."""
    numeric = analysis.numeric
    return run_sample_paths(numeric.chain, numeric.example_state, analysis.inputs.seed, step_count)


def compare_sample_paths(analysis: BaseChainAnalysis, step_count: int) -> list[PathComparison]:
    """Compare absorption times and probabilities; from a recurrent state, fractions of time."""
    analysis, paths = analysis.numeric, sample_paths(analysis, step_count)
    chain, structure, state = analysis.chain, analysis.chain.structure, analysis.example_state
    names = chain.states

    def compare(label: str, states: list[int], *key: str) -> PathComparison:
        sampled = paths.estimate(frozenset(states))
        return PathComparison(label, sampled, analysis.evaluate_quantity(key), key)

    if structure.recurrent_class_index[state] >= 0:
        members = structure.get_members(structure.class_index[state])[:_MAX_COMPARED_VALUES]
        return [compare(f"in {names[k]}", [k], "stationary", names[k]) for k in members.tolist()]
    comparisons = [compare("mean time", chain.transient.tolist(), "time", names[state])]
    for class_index in structure.recurrent_classes[:_MAX_COMPARED_VALUES].tolist():
        label = f"to {analysis.format_class(class_index)}"
        states = structure.get_members(class_index)
        comparisons.append(compare(label, states.tolist(), "end", names[state], names[states[0]]))
    return comparisons
