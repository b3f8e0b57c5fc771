"""Corpus metrics, the scorers built on them, and predictions from them (Gokcen 2021)."""
