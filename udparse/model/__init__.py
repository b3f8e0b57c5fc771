"""The network (Gokcen 4.3), the parser around it, and saved models."""
