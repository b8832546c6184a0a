"""Plumbing under every other package. It holds no mathematics of any bound or quantity."""
