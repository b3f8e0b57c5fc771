"""Corpus metrics, and the scorers built on them."""
