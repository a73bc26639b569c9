"""First-step analysis: the systems behind times, probabilities and rewards."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from string.templatelib import Template

from engine.analysis.chain.derivations.common import (
    convert_to_exact,
    get_exact_row,
    sum_exact,
)
from engine.analysis.substitution import (
    EquationWriter,
    LinearEquation,
    derive_solution,
)
from engine.arrays import Mask
from engine.chain import MarkovChain
from engine.document.blocks import (
    Answer,
    Block,
    Blocks,
    Equation,
    Heading,
    Inline,
    Paragraph,
    Value,
)
from engine.linalg import MAX_ELIMINATION_STATES
from engine.symbolic.rational import Exact

type Solutions = Mapping[int, Exact] | None

# Beyond MAX_ELIMINATION_STATES, a system is written out only if its equations are this short.
_MAX_SPARSE_UNKNOWNS = 20
_MAX_SPARSE_TERMS = 2


@dataclass(frozen=True)
class FirstStepSystem:
    """The equations x[i] = c[i] + Σ P[i,j] x[j], one for each state in `is_unknown`.

    In continuous time they are q[i] x[i] = c[i] + Σ Q[i,j] x[j], where q[i] is the exit rate.
    Outside `is_unknown`, x is 1 on `is_goal` and otherwise 0. `discount` multiplies the sum, or in
    continuous time adds to q[i]. `constant_symbol` is c[i] in the general equation.
    """

    chain: MarkovChain
    format_symbol: Callable[[Inline], Template]
    is_unknown: Mask
    constant_symbol: Template | None = None
    get_constant: Callable[[int], Exact | float] = lambda _: 0
    is_goal: Mask | None = None
    discount: Exact | None = None

    @property
    def writer(self) -> EquationWriter:
        names = self.chain.states
        return EquationWriter(lambda k: self.format_symbol(names[k]), self.chain.field.from_exact)

    def build_equation(self, state: int) -> LinearEquation:
        row = get_exact_row(self.chain, state)
        constant = convert_to_exact(self.get_constant(state))
        scale: Exact = Fraction(1)
        if self.chain.is_continuous:
            scale = sum_exact(row.values()) + (self.discount or 0)
        elif self.discount is not None:
            row = {target: self.discount * weight for target, weight in row.items()}
        if self.is_goal is not None:
            constant += sum(weight for target, weight in row.items() if self.is_goal[target])
        terms = {k: weight for k, weight in row.items() if weight and self.is_unknown[k]}
        return LinearEquation(constant, terms, scale)

    def _format_general_equation(self) -> Equation:
        """Return the equation of a state i, in letters."""
        left, right = self.format_symbol(t"i"), self.format_symbol(t"k")
        if self.chain.is_continuous:
            scale = t"q[i]" if self.discount is None else t"α + q[i]"
            left, total = t"{scale} {left}", t"Σ_(k≠i) Q[i,k] {right}"
        else:
            total = t"Σ_k P[i,k] {right}" if self.discount is None else t"γ Σ_k P[i,k] {right}"
        if self.constant_symbol is not None:
            total = t"{self.constant_symbol} + {total}"
        return Equation(t"{left} = {total}")

    def summarize(self, state: int, value: Value) -> Equation:
        """Return the equation of `state`, and the value that the system gives."""
        equation = self.build_equation(state)
        line = self.writer.format_equation(state, equation)
        if not equation.terms and equation.scale == 1:
            return Equation(line)
        return Equation(t"{line}  ⇒  {self.writer.get_symbol(state)} = {value}")

    def _find_unknowns(self, state: int) -> list[int] | None:
        """Return the unknowns that `state` depends on; None if they are too many to write out."""
        unknowns, is_sparse = [state], True
        for source in unknowns:
            targets = self.chain.transitions.get_row(source)[0]
            successors = targets[self.is_unknown[targets] & (targets != source)]
            is_sparse &= len(successors) <= _MAX_SPARSE_TERMS
            unknowns += [k for k in successors[:_MAX_SPARSE_UNKNOWNS].tolist() if k not in unknowns]
            if len(unknowns) > (_MAX_SPARSE_UNKNOWNS if is_sparse else MAX_ELIMINATION_STATES):
                return None
        return sorted(unknowns)

    def derive(
        self, state: int, *, answer: Value | None = None, solves_all: bool = False
    ) -> Generator[Block, None, Solutions]:
        """Yield the general equation, the system and its elimination, down to x[state].

        Return the solved values, or None if the steps were not written out.
        """
        yield self._format_general_equation()
        if (unknowns := self._find_unknowns(state)) is None:
            yield Paragraph(t"For $i = {self.chain.states[state]}$, this is")
            yield Equation(self.writer.format_equation(state, self.build_equation(state)))
            yield Paragraph(
                t"The system has {int(self.is_unknown.sum()):,} such equations, too many to write "
                t"out. It is solved by elimination."
            )
            return None
        equations = {unknown: self.build_equation(unknown) for unknown in unknowns}
        yield Paragraph(t"With the {'rates' if self.chain.is_continuous else 'probabilities'}:")
        yield self.writer.format_system(equations)
        solutions = yield from derive_solution(
            self.writer, equations, state, answer=answer, solves_all=solves_all
        )
        return {k: line.constant for k, line in solutions.items()} if solutions else None

    def derive_answer(self, state: int, value: Value, introduction: Template) -> Blocks:
        """Yield a section that introduces the system, solves it, and ends with x[state] = value."""
        yield Heading("First-step analysis", 3)
        yield Paragraph(introduction)
        if (yield from self.derive(state, answer=value)) is None:
            yield Equation(t"{self.writer.get_symbol(state)} = {Answer(value)}")


def create_time_system(chain: MarkovChain, letter: Template, is_unknown: Mask) -> FirstStepSystem:
    """Return the system of the mean times to leave `is_unknown`."""
    return FirstStepSystem(chain, lambda i: t"{letter}[{i}]", is_unknown, t"1", lambda _: 1)


def explain_mean_time(chain: MarkovChain) -> Template:
    """Return the reasoning behind the first-step equation of a mean time."""
    if chain.is_continuous:
        return (
            t"The chain stays in $i$ for a mean time $1/q[i]$, where $q[i]$ is the exit rate, and "
            t"jumps to $k$ with probability $Q[i,k]/q[i]$. Multiplied by $q[i]$, this gives:"
        )
    return t"From $i$, count one step, and then the mean time from the next state $k$:"


def explain_first_step(chain: MarkovChain) -> Template:
    """Return the words that introduce any other first-step equation."""
    if chain.is_continuous:
        return (
            t"Condition on the first jump, from $i$ to $k$, and multiply by the exit rate $q[i]$:"
        )
    return t"Condition on the first step, from $i$ to $k$:"
