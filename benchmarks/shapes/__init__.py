"""Times long and lopsided installations, each at one size and at ten times that."""
