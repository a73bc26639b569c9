"""Rewards: the total before absorption, the discounted total and the long-run average."""

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.absorption import get_transient_mask
from engine.analysis.chain.derivations.first_step import FirstStepSystem, explain_first_step
from engine.analysis.chain.derivations.stationary import derive_class_distribution
from engine.document.blocks import Answer, Blocks, Equation, Paragraph
from engine.document.phrases import sum_products


def _get_unit(analysis: BaseChainAnalysis) -> str:
    return "unit of time" if analysis.chain.is_continuous else "step"


def derive_reward(analysis: BaseChainAnalysis, name: str) -> Blocks:
    value = Answer(analysis.evaluate_quantity(("reward", name)))
    yield Paragraph(t"Each {_get_unit(analysis)} in {format_state(name)} pays {value}.")
    yield Paragraph(t"The start counts too.")


def derive_total_reward(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("total_reward", name))
    state, rewards = chain.get_index(name), analysis.rewards.rewards
    system = FirstStepSystem(
        chain, lambda i: t"v[{i}]", get_transient_mask(chain), t"r[i]", rewards.__getitem__
    )
    yield Paragraph(
        t"From {format_state(name)}, the mean total reward before absorption is {Answer(value)}."
    )
    yield system.summarize(state, value)
    yield from system.derive_answer(
        state,
        value,
        t"Let $v[i]$ be this total from $i$, which is 0 in a recurrent state, and $r[i]$ the "
        t"reward for each {_get_unit(analysis)} in $i$. {explain_first_step(chain)}",
    )


def derive_discounted_reward(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("discounted_reward", name))
    state, discount = chain.get_index(name), analysis.discount
    system = FirstStepSystem(
        chain,
        lambda i: t"v[{i}]",
        np.ones(chain.size, bool),
        t"r[i]",
        analysis.rewards.rewards.__getitem__,
        discount=discount,
    )
    yield Paragraph(t"From {format_state(name)}, the mean discounted reward is {Answer(value)}.")
    yield system.summarize(state, value)
    if chain.is_continuous:
        weight = t"A reward at time $t$ has the weight $exp(−αt)$, with $α = {discount}$."
    else:
        weight = t"A reward at step $n$ has the weight $γ^n$, with $γ = {discount}$."
    yield from system.derive_answer(
        state,
        value,
        t"{weight} Let $v[i]$ be the mean total from $i$, and $r[i]$ the reward for each "
        t"{_get_unit(analysis)} in $i$. Condition on the first move, to $k$:",
    )


def derive_average_reward(analysis: BaseChainAnalysis) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("average_reward",))
    rewards, long_run = analysis.rewards.rewards, analysis.long_run
    yield Paragraph(
        t"In the long run, the reward is {Answer(value)} for each {_get_unit(analysis)}."
    )
    states = [state for state in np.flatnonzero(rewards).tolist() if long_run[state]]
    if not states:
        yield Paragraph(t"No state with a reward is visited in the long run.")
        return
    result = t"Σ_j π[j] r[j] = {sum_products((long_run[k], rewards[k]) for k in states)}"
    yield Equation(t"{result} = {value}")
    yield Paragraph(
        t"Each reward $r[j]$ counts with $π[j]$, the long-run fraction of time in $j$ from "
        t"{analysis.start_label}."
    )
    if chain.is_irreducible:
        yield from derive_class_distribution(analysis, states[0])
    else:
        yield from analysis.derive_quantity(("long_run", chain.states[states[0]]))
    yield Equation(t"{result} = {Answer(value)}")
