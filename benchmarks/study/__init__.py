"""Which supplements help a small target, and how well that can be told before training."""
