"""Loads the estate at several sizes, and measures recording, questions and memory.

python -m benchmarks.scale [--tables 1000 10000 100000] [--database sqlite postgresql]
"""
