"""Analyses: for each model, its inputs, quantities, derivations and report."""
