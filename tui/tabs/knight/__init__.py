"""The Knight tab."""
