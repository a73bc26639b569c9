"""Probabilistic automata, learned from words by merging states."""

lazy from engine.automaton.learning import Learning, learn
lazy from engine.automaton.model import Automaton

__all__ = ["Automaton", "Learning", "learn"]
