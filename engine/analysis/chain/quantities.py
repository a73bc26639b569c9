"""The quantities of a chain. Tables, captions, the JSON and the report all read them here."""

from collections.abc import Callable, Sequence
from functools import partial

from engine.analysis.chain.base import UNDEFINED, AxisKind, BaseChainAnalysis
from engine.analysis.chain.derivations import (
    absorption,
    classes,
    fit,
    hitting,
    long_run,
    rewards,
    start,
    stationary,
    steps,
    transitions,
)
from engine.analysis.chain.lookups import ComputedArray
from engine.analysis.quantity import Indexable, LabeledArray, Quantity, index_quantities
from engine.document.blocks import Blocks, Value
from engine.errors import InputError

type Evaluator = Callable[[BaseChainAnalysis], Indexable]
type Deriver = Callable[..., Blocks]


def _define_array(
    name: str,
    label: str,
    evaluate: Evaluator,
    derive: Deriver,
    kinds: Sequence[AxisKind] = ("all",),
) -> Quantity[BaseChainAnalysis]:
    """Define a quantity with one axis of states for each of `kinds`."""

    def evaluate_array(analysis: BaseChainAnalysis) -> LabeledArray:
        return LabeledArray(evaluate(analysis), tuple(map(analysis.get_axis, kinds)))

    return Quantity(name, label, evaluate_array, derive, axes=("I", "J")[: len(kinds)])


def _define_value(
    name: str, label: str, evaluate: Callable[[BaseChainAnalysis], Value], derive: Deriver
) -> Quantity[BaseChainAnalysis]:
    """Define a quantity that is a single value."""
    return Quantity(name, label, evaluate, derive)


def _get_class_names(analysis: BaseChainAnalysis) -> Indexable:
    class_index = analysis.chain.structure.class_index
    return ComputedArray(lambda state: analysis.get_class_name(int(class_index[state])))


def _get_recurrent_class(analysis: BaseChainAnalysis, position: int) -> int:
    """Return the index among the recurrent classes of a position on the recurrent axis."""
    state = analysis.recurrent_axis.states[position]
    return int(analysis.chain.structure.recurrent_class_index[state])


def _get_absorption_probabilities(analysis: BaseChainAnalysis) -> Indexable:
    probabilities = analysis.absorption_probabilities
    return ComputedArray(lambda i, j: probabilities[i, _get_recurrent_class(analysis, j)])


def _get_absorption_distribution(analysis: BaseChainAnalysis) -> Indexable:
    probabilities = analysis.absorption_distribution
    return ComputedArray(lambda j: probabilities[_get_recurrent_class(analysis, j)])


def _get_stationary_distributions(analysis: BaseChainAnalysis) -> Indexable:
    chain = analysis.chain

    def get_entry(state: int, position: int) -> Value:
        own_class = chain.structure.recurrent_class_index[state]
        is_member = own_class == _get_recurrent_class(analysis, position)
        entry: Value = chain.stationary_by_state[state] if is_member else chain.field.zero
        return entry

    return ComputedArray(get_entry)


def _evaluate_distribution(analysis: BaseChainAnalysis, text: str) -> LabeledArray:
    axes = (analysis.state_axis,)
    if (step := analysis.parse_step(text)) is not None:
        return LabeledArray(analysis.compute_distribution(step), axes)
    if not (decomposition := analysis.closed_form).has_formula:
        return LabeledArray(ComputedArray(lambda _: UNDEFINED), axes)
    initial = list(analysis.create_initial_distribution(analysis.exact_chain))
    return LabeledArray(ComputedArray(partial(decomposition.get_probability, initial)), axes)


def _evaluate_power(analysis: BaseChainAnalysis, text: str) -> LabeledArray:
    axes = analysis.state_axis, analysis.state_axis
    if (step := analysis.parse_step(text)) is not None:
        return LabeledArray(analysis.compute_power(step), axes)
    if not (decomposition := analysis.closed_form).has_formula:
        return LabeledArray(ComputedArray(lambda _row, _column: UNDEFINED), axes)
    return LabeledArray(ComputedArray(decomposition.get_entry), axes)


def _evaluate_mixing_time(analysis: BaseChainAnalysis) -> Value:
    value = None if analysis.chain.is_continuous else analysis.discrete_chain.mixing_time
    return UNDEFINED if value is None else value


def _evaluate_second_eigenvalue(analysis: BaseChainAnalysis) -> Value:
    chain = analysis.chain
    value = None if chain.is_continuous else analysis.discrete_chain.second_eigenvalue_modulus
    return UNDEFINED if value is None else value


def _get_discounted_rewards(analysis: BaseChainAnalysis) -> Indexable:
    if (values := analysis.rewards.discounted) is None:
        raise InputError("The discounted reward needs a discount; none is given.")
    return values


def _get_interval_ends(analysis: BaseChainAnalysis, index: int) -> Indexable:
    get_interval = fit.get_fit(analysis).get_interval
    return ComputedArray(lambda row, column: get_interval(row, column)[index])


_PAIRS: Sequence[AxisKind] = "all", "all"

_STRUCTURE = (
    _define_array(
        "P",
        "transition probability",
        lambda a: ComputedArray(a.discrete_chain.get_entry),
        transitions.derive_transition,
        _PAIRS,
    ),
    _define_array(
        "generator",
        "rate",
        lambda a: ComputedArray(a.continuous_chain.get_entry),
        transitions.derive_rate,
        _PAIRS,
    ),
    _define_array(
        "jump",
        "jump probability",
        lambda a: ComputedArray(a.continuous_chain.jump_chain.get_entry),
        transitions.derive_jump_probability,
        _PAIRS,
    ),
    _define_array(
        "holding",
        "holding time",
        lambda a: a.continuous_chain.holding_times,
        transitions.derive_holding_time,
    ),
    _define_array("class", "class", _get_class_names, classes.derive_class),
    _define_value(
        "classes", "classes", lambda a: a.chain.structure.class_count, classes.derive_class_count
    ),
)

_ABSORPTION = (
    _define_array(
        "N",
        "expected visits",
        lambda a: a.fundamental,
        absorption.derive_fundamental,
        ("transient", "transient"),
    ),
    _define_array(
        "time",
        "mean time",
        lambda a: a.chain.absorption_times,
        absorption.derive_absorption_time,
        ("transient",),
    ),
    _define_array(
        "variance",
        "variance",
        lambda a: a.chain.absorption_variances,
        absorption.derive_absorption_variance,
        ("transient",),
    ),
    _define_array(
        "end",
        "absorption probability",
        _get_absorption_probabilities,
        absorption.derive_absorption_probability,
        ("transient", "recurrent"),
    ),
    _define_value("start_time", "mean time", start.evaluate_start_time, start.derive_start_time),
    _define_array(
        "start_end",
        "absorption probability",
        _get_absorption_distribution,
        start.derive_start_absorption,
        ("recurrent",),
    ),
)

_LONG_RUN = (
    _define_array(
        "stationary", "π", lambda a: a.chain.stationary_by_state, stationary.derive_stationary
    ),
    _define_array(
        "stationary_in",
        "π",
        _get_stationary_distributions,
        stationary.derive_stationary_in_class,
        ("all", "recurrent"),
    ),
    _define_array(
        "return", "return time", lambda a: a.chain.return_times, stationary.derive_return_time
    ),
    _define_array("long_run", "long run", lambda a: a.long_run, long_run.derive_long_run),
    _define_array("limit", "limit", lambda a: a.limit_by_state, long_run.derive_limit),
    _define_value("mixing_time", "mixing time", _evaluate_mixing_time, long_run.derive_mixing_time),
    _define_value(
        "second_eigenvalue",
        "second eigenvalue",
        _evaluate_second_eigenvalue,
        long_run.derive_second_eigenvalue,
    ),
    Quantity(
        "law", "probability", _evaluate_distribution, steps.derive_distribution, ("STEPS",), ("I",)
    ),
    Quantity("power", "probability", _evaluate_power, steps.derive_power, ("STEPS",), ("I", "J")),
)

_HITTING = (
    _define_array(
        "hit", "probability", lambda a: a.hitting.probability, hitting.derive_hitting_probability
    ),
    _define_array("hit_time", "mean time", lambda a: a.hitting.time, hitting.derive_hitting_time),
    _define_array(
        "conditional_time",
        "time if reached",
        lambda a: a.conditional_times,
        hitting.derive_conditional_time,
    ),
    _define_value("start_hit", "probability", start.evaluate_start_hit, start.derive_start_hit),
    _define_value(
        "start_hit_time", "mean time", start.evaluate_start_hit_time, start.derive_start_hit_time
    ),
    _define_array(
        "passage",
        "first-passage time",
        lambda a: a.chain.passage.times,
        hitting.derive_passage_time,
        _PAIRS,
    ),
    _define_array("Z", "Z", lambda a: a.chain.passage.z, hitting.derive_z_entry, _PAIRS),
    _define_value(
        "kemeny",
        "Kemeny's constant",
        lambda a: a.chain.passage.kemeny,
        hitting.derive_kemeny_constant,
    ),
)

_REWARDS = (
    _define_array("reward", "reward", lambda a: a.rewards.rewards, rewards.derive_reward),
    _define_array(
        "total_reward",
        "total",
        lambda a: a.rewards.total,
        rewards.derive_total_reward,
        ("transient",),
    ),
    _define_array(
        "discounted_reward", "discounted", _get_discounted_rewards, rewards.derive_discounted_reward
    ),
    _define_value(
        "average_reward",
        "long-run average",
        lambda a: a.rewards.compute_average(a.initial),
        rewards.derive_average_reward,
    ),
)

_FIT = (
    _define_array("count", "count", lambda a: fit.get_fit(a).counts, fit.derive_count, _PAIRS),
    *(
        _define_array(
            f"interval_{end}",
            f"{end} end of the 95% interval",
            partial(_get_interval_ends, index=index),
            partial(fit.derive_interval, end=end),
            _PAIRS,
        )
        for index, end in enumerate(("low", "high"))
    ),
    _define_value(
        "log_likelihood",
        "log-likelihood",
        lambda a: fit.get_fit(a).log_likelihood,
        fit.derive_log_likelihood,
    ),
    _define_value(
        "order_test",
        "p-value of independence",
        lambda a: fit.get_fit(a).order_test.p_value,
        fit.derive_order_test,
    ),
)

QUANTITIES = index_quantities(*_STRUCTURE, *_ABSORPTION, *_LONG_RUN, *_HITTING, *_REWARDS, *_FIT)
