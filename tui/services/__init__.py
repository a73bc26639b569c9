"""Background tasks, file access and persistence."""
