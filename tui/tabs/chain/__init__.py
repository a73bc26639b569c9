"""The Chain tab."""
