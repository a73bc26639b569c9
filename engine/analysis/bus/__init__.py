"""The analysis behind the Bus tab and the `bus` command."""
