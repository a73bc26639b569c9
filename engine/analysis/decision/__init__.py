"""What the knight and the user's own decision process share."""
