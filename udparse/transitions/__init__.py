"""Arc-standard transitions with swap, and their oracles (Gokcen 4.2)."""
