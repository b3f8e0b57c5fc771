"""Rank, select and share out: the only place that chooses training data."""
