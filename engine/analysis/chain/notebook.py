"""Notebook cells that repeat a chain's analysis through the public API."""

from collections.abc import Mapping
from string.templatelib import Template

from engine.analysis.chain.base import MAX_MATRIX_STATES, BaseChainAnalysis
from engine.analysis.quantity import format_quantity_key
from engine.document.blocks import Blocks, Code, Heading, Paragraph
from engine.document.phrases import join_values
from engine.formats.chain.editing import get_editable_text
from engine.numbers import NumberInput


def build_cells(analysis: BaseChainAnalysis) -> Blocks:
    """Yield the cells of the notebook."""
    chain, inputs = analysis.chain, analysis.inputs
    text = get_editable_text(inputs.source, inputs.read_options, analysis.limits, inputs.parameters)
    arguments = [t"text", t"exact={chain.field.is_exact}"]
    if inputs.parameters:
        arguments.append(t"parameters={dict(inputs.parameters)}")
    if inputs.symbolic:
        arguments.append(t"symbolic=True")
    start = _format_values(analysis, inputs.initial) or chain.states[analysis.start]
    yield Heading("The chain")
    yield Code(t"from engine import explain, parse_chain\n\ntext = {text}")
    yield Code(t"chain = parse_chain({join_values(arguments)})\nstart = {start}\nchain")
    yield Heading("Classes")
    yield Code(t"chain.classes[:20]")
    if chain.transient.size:
        yield from _build_absorption_cells(analysis)
    yield Heading("The long run")
    yield Paragraph(t"There is one stationary distribution for each recurrent class.")
    yield Code(t"chain.stationary")
    yield Code(t"chain.long_run(start)")
    closed = chain.structure.is_closed & (chain.structure.sizes > 1)
    for state in chain.structure.first_states[closed][:1].tolist():
        yield _explain_quantity("stationary", chain.states[state])
    yield from _build_question_cells(analysis)


def _format_values(
    analysis: BaseChainAnalysis, values: Mapping[str, NumberInput]
) -> dict[str, str]:
    return {name: str(analysis.parse_input(text)) for name, text in values.items()}


def _explain_quantity(*key: str, options: Template = t"") -> Code:
    return Code(t"explain(chain, {format_quantity_key(key)}{options})")


def _build_absorption_cells(analysis: BaseChainAnalysis) -> Blocks:
    chain = analysis.chain
    name = chain.states[analysis.example_state]
    yield Heading("Absorption")
    yield Paragraph(t"The rows of these results are the transient states.")
    yield Code(t"chain.get_names(chain.transient)[:20]")
    if len(chain.transient) <= MAX_MATRIX_STATES:
        yield Code(t"chain.fundamental")
    yield Code(t"chain.absorption_times")
    yield Code(t"chain.absorption_probabilities")
    yield _explain_quantity(
        "time", name if name in analysis.transient_axis else analysis.transient_axis[0]
    )


def _build_question_cells(analysis: BaseChainAnalysis) -> Blocks:
    chain, inputs = analysis.chain, analysis.inputs
    if (step := analysis.requested_step) is not None:
        yield Heading("The distribution over time")
        if (value := analysis.parse_step(step)) is None:
            yield _explain_quantity(
                "law", step, chain.states[analysis.start], options=t", start=start"
            )
        else:
            yield Code(t"chain.distribution({float(value) if value % 1 else int(value)}, start)")
    if analysis.targets:
        yield Heading("Hitting")
        yield Code(t"hitting = chain.hitting({list(inputs.targets)})\nhitting.probability")
        yield Code(t"hitting.time")
    if inputs.passage:
        yield Heading("First-passage times")
        yield Code(t"chain.passage.times")
        yield Code(t"chain.passage.kemeny")
    if inputs.rewards:
        discount = None if analysis.discount is None else str(analysis.discount)
        rewards = _format_values(analysis, inputs.rewards)
        yield Heading("Rewards")
        yield Code(
            t"rewards = chain.compute_rewards({rewards}, {discount})\n"
            t"rewards.total, rewards.compute_average(start), rewards.discounted"
        )
