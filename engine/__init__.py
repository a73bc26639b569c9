"""The mathematics of markov-tui, free of any user interface.

Each function and each package of models is imported on first use.
"""

from importlib import import_module
from types import ModuleType

lazy from engine.analysis.chain.explain import explain
lazy from engine.formats.chain.loading import load_chain, parse_chain
lazy from engine.formats.mdp.reader import load_mdp, parse_mdp

__all__ = ["explain", "load_chain", "load_mdp", "parse_chain", "parse_mdp"]

_PUBLIC_MODULES = ("automaton", "bus", "chain", "ctmc", "errors", "estimation", "knight", "mdp")


def __getattr__(name: str) -> ModuleType:
    if name not in _PUBLIC_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
