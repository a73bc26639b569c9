"""Actions that take several dialogs: opening, saving, recording a tour and quitting."""
