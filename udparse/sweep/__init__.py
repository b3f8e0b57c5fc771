"""Many runs from one command: name, check, screen, skip and launch them. No torch."""
