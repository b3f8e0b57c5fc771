"""A run's plan, its identity and its folder."""
