"""Sentence selection and reordering."""
