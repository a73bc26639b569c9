"""Error messages in the terms of the app."""

from engine.errors import InputError, SuggestedFix
from engine.numbers import USE_DECIMALS

FIX_KEYS = ("F2", "F3", "F4")


def list_fixes(error: InputError | None) -> list[SuggestedFix]:
    """Return the fixes that FIX_KEYS apply. The app chooses the precision by itself."""
    fixes = error.fixes if error else ()
    return [fix for fix in fixes if fix != USE_DECIMALS][: len(FIX_KEYS)]


def describe_error(error: InputError) -> str:
    """Return the message of an error in a tab's inputs, with the key for each fix."""
    location = f"Line {error.line}: " if error.line else ""
    offers = zip(FIX_KEYS, list_fixes(error), strict=False)
    return location + error.message + "".join(f" {key}: {fix.description}." for key, fix in offers)
