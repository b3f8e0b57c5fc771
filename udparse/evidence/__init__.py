"""What a network reads of a word: its spelling, its gloss, and what is known of its language."""
