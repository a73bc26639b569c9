"""The analysis behind the Knight tab and the `knight` command."""
