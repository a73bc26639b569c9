"""Derivations of the bus's quantities: the general equation, this case, and the result."""
