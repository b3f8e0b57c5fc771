"""Attachment scores, and whether two of them differ."""
