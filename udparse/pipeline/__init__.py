"""From text to analyses: featurise, call a backend, decode, and fill the columns."""
