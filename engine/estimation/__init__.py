"""Estimation of a Markov chain from observed sequences of states."""

from engine.estimation.counting import fit_chain, fit_encoded_sequences
from engine.estimation.fit import WILSON_Z, Fit, OrderTest

__all__ = ["WILSON_Z", "Fit", "OrderTest", "fit_chain", "fit_encoded_sequences"]
