"""Application state that needs no Textual: view state, undo, documents, tours."""
