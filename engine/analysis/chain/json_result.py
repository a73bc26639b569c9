"""The JSON result of a chain."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from engine.analysis.chain.base import MAX_MATRIX_STATES, UNDEFINED, BaseChainAnalysis
from engine.analysis.quantity import LabeledArray
from engine.arrays import Indices
from engine.chain import MarkovChain
from engine.errors import InputError
from engine.symbolic.expression import format_python

type Json = dict[str, object]

MAX_PRINTED_STATES = 500


def build_json(analysis: BaseChainAnalysis, max_matrix_states: int = MAX_PRINTED_STATES) -> Json:
    """Return the result, in which N is null above `max_matrix_states` transient states."""
    return _JsonBuilder(analysis).build(max_matrix_states)


class _JsonBuilder:
    """Collects the values. A formula that is too large becomes null, with a note."""

    def __init__(self, analysis: BaseChainAnalysis) -> None:
        self._analysis = analysis
        self._chain = analysis.chain
        self._notes = list(analysis.notes)

    def _compute_or_null[T](self, compute: Callable[[], T]) -> T | None:
        try:
            return compute()
        except InputError as error:
            if not self._chain.parameters:
                raise
            self._notes.append(error.message)
            return None

    def _evaluate(self, name: str, *parameters: str) -> object:
        """Return a quantity: a single value, or an object with a value for each state."""
        analysis = self._analysis
        evaluate = partial(analysis.quantities[name].evaluate, analysis, *parameters)
        result = self._compute_or_null(evaluate)
        if not isinstance(result, LabeledArray):
            return _replace_undefined(result)
        if isinstance(result.values, np.ndarray) and result.values.dtype != object:
            return result
        labels = enumerate(result.axes[0])
        return {label: _replace_undefined(result.values[index,]) for index, label in labels}

    def build(self, max_matrix_states: int) -> Json:
        analysis, chain, step = self._analysis, self._chain, self._analysis.requested_step
        if chain.parameters:
            max_matrix_states = MAX_MATRIX_STATES
        is_mixed = len(analysis.inputs.initial) > 1
        result: Json = {
            "source": analysis.inputs.source.name,
            "states": chain.states,
            "start": None if is_mixed else chain.states[analysis.start],
            "continuous": chain.is_continuous,
            "parameters": {
                name: None if value is None else chain.field.convert(value)
                for name, value in analysis.model.parameter_values.items()
            },
            "transitions": self._list_transitions(chain),
            "absorbing": chain.get_names(chain.absorbing),
            "transient": chain.get_names(chain.transient),
            "classes": self._list_classes(),
            "irreducible": chain.is_irreducible,
            "regular": chain.is_regular,
            "absorbing_chain": chain.is_absorbing,
            "reversible": self._compute_or_null(lambda: chain.is_reversible),
            "fundamental": self._compute_or_null(lambda: chain.fundamental)
            if len(chain.transient) <= max_matrix_states
            else None,
            "absorption_time": self._evaluate("time"),
            "absorption_variance": self._evaluate("variance"),
            "absorption": self._compute_or_null(
                lambda: LabeledArray(chain.absorption_probabilities, (analysis.transient_axis,))
            ),
            "return_time": self._compute_or_null(self._list_return_times),
            "long_run": self._evaluate("long_run"),
            "limit_by_state": (limits := self._evaluate("limit")),
            "limit": None if isinstance(limits, dict) and None in limits.values() else limits,
            "second_eigenvalue_modulus": self._evaluate("second_eigenvalue"),
            "mixing_time": self._evaluate("mixing_time"),
        }
        if chain.is_continuous:
            result["holding_time"] = self._evaluate("holding")
            result["jump_chain"] = self._list_transitions(analysis.continuous_chain.jump_chain)
        if step is not None:
            result |= self._describe_distribution(step)
        result |= self._answer_questions()
        return result | {"accuracy": chain.accuracy, "notes": list(dict.fromkeys(self._notes))}

    def _list_transitions(self, chain: MarkovChain) -> Json | None:
        if chain.size > MAX_PRINTED_STATES:
            return None
        sources, targets, weights = chain.transitions.entries
        return self._nest_values(sources, targets, weights.tolist())

    def _nest_values(self, sources: Indices, targets: Indices, values: Iterable[object]) -> Json:
        names = self._chain.states
        rows: dict[str, Json] = {name: {} for name in names}
        for source, target, value in zip(sources.tolist(), targets.tolist(), values, strict=True):
            rows[names[source]][names[target]] = value
        return dict(rows)

    def _list_return_times(self) -> LabeledArray:
        axis = self._analysis.recurrent_axis
        return LabeledArray(self._chain.return_times[axis.states], (axis,))

    def _list_classes(self) -> list[Json]:
        chain, structure = self._chain, self._chain.structure
        stationary = self._compute_or_null(lambda: chain.stationary_by_state.tolist())
        stationary_by_name = dict(zip(chain.states, stationary or (), strict=False))
        return [
            {
                "states": states,
                "recurrent": is_recurrent,
                "period": period,
                "stationary": {name: stationary_by_name[name] for name in states}
                if is_recurrent and stationary
                else None,
                "subclasses": list(map(chain.get_names, structure.get_subclasses(index)))
                if period and period > 1
                else None,
            }
            for index, (states, is_recurrent, period) in enumerate(chain.classes)
        ]

    def _describe_distribution(self, step: str) -> Json:
        analysis = self._analysis
        if analysis.parse_step(step) is not None:
            return {"distribution": self._evaluate("law", step)}
        decomposition = analysis.closed_form
        if not decomposition.is_exact:
            self._notes.append("There is no exact closed form: a factor has degree above 2.")
        elif decomposition.valid_from:
            self._notes.append(f"The closed form holds for n ≥ {decomposition.valid_from}.")
        eigenvalues = [
            {
                "value": None if expression is None else format_python(expression),
                "approximation": None if root is None else [root.real, root.imag],
                "multiplicity": multiplicity,
            }
            for expression, root, multiplicity, _ in decomposition.eigenvalues
        ]
        return {
            "distribution": self._evaluate("law", step) if decomposition.is_exact else None,
            "closed_form": {
                "valid_from": decomposition.valid_from,
                "characteristic_polynomial": format_python(decomposition.characteristic_polynomial),
                "eigenvalues": eigenvalues,
            },
        }

    def _answer_questions(self) -> Json:
        analysis, chain, inputs = self._analysis, self._chain, self._analysis.inputs
        result: Json = {}
        if analysis.targets:
            result["hitting"] = {
                "probability": self._evaluate("hit"),
                "time": self._evaluate("hit_time"),
                "conditional_time": self._evaluate("conditional_time"),
            }
        if inputs.initial:
            result["initial"] = {
                "distribution": LabeledArray(analysis.initial, (analysis.state_axis,)),
                "absorption_time": self._evaluate("start_time"),
                "absorption": self._compute_or_null(lambda: analysis.absorption_distribution),
                "hitting_probability": self._evaluate("start_hit") if analysis.targets else None,
                "hitting_time": self._evaluate("start_hit_time") if analysis.targets else None,
            }
        if inputs.passage:
            passage = chain.passage
            result["passage"] = {"times": passage.times, "z": passage.z, "kemeny": passage.kemeny}
        if inputs.rewards or inputs.discount is not None:
            has_discount = analysis.rewards.discounted is not None
            result["reward"] = {
                "total": self._evaluate("total_reward"),
                "average": self._evaluate("average_reward"),
                "discounted": self._evaluate("discounted_reward") if has_discount else None,
            }
        if fit := analysis.model.fit:
            sources, targets = np.array(fit.counts.nonzero())
            counts = np.ravel(fit.counts[sources, targets]).tolist()
            intervals = map(fit.get_interval, sources.tolist(), targets.tolist(), strict=True)
            result["fit"] = {
                "sequence_count": fit.sequence_count,
                "transition_count": fit.transition_count,
                "counts": self._nest_values(sources, targets, counts),
                "intervals": self._nest_values(sources, targets, intervals),
                "log_likelihood": fit.log_likelihood,
                "order_test": fit.order_test._asdict(),
            }
        return result


def _replace_undefined(value: object) -> object:
    return None if isinstance(value, str) and value == UNDEFINED else value
