"""From a configuration to a finished run (Gokcen 4.4)."""
