"""The Bus tab: one bus that all cores share, against a bus for each core."""
