"""Finite Markov chains in continuous time."""

from engine.ctmc.model import ContinuousChain, ContinuousPath

__all__ = ["ContinuousChain", "ContinuousPath"]
