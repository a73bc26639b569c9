"""Limits on the size of input."""

from msgspec import Struct

from engine.errors import InputError

MAX_NUMBER_DIGITS = 100
MAX_NUMBER_EXPONENT = 300
MAX_EXACT_DIGITS = 4_000
MAX_EXACT_STATES = 5_000


class Limits(Struct, frozen=True):
    """The limits that differ between a normal run and the kiosk."""

    file_bytes: int = 200 * 2**20
    dense_states: int = 5_000
    sparse_states: int = 200_000
    transitions: int = 5_000_000
    symbols: int = 20_000_000
    cores: int = 1_000
    arrivals: int = 1_000_000_000
    moves: int = 1_000_000_000
    runs: int = 1_000


STANDARD_LIMITS = Limits()
KIOSK_LIMITS = Limits(
    file_bytes=20_000,
    dense_states=100,
    sparse_states=1_000,
    transitions=10_000,
    symbols=5_000,
    cores=8,
    arrivals=100_000,
    moves=1_000_000,
    runs=24,
)


def check_limit(count: int, limit: int, unit: str, line: int | None = None) -> None:
    """Raise InputError if `count` exceeds `limit`. `unit` is a plural noun, such as "states"."""
    if count > limit:
        amount = f"{count:,}" if count < 10**15 else "More than 10^15"
        raise InputError(f"{amount} {unit} exceed the limit of {limit:,}.", line)
