"""The tabs, with one package for each model and one module for each view."""
