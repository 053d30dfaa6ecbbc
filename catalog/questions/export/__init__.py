"""Lineage to take away: the explorer in one file (`page.py`), and Mermaid (`chart.py`)."""
