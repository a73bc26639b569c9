"""Messages that queue for cores: on one shared bus, or on a bus for each core."""

from engine.bus.model import Bus

__all__ = ["Bus"]
