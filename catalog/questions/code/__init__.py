"""The code behind a column or an edge. `listings.py` is where it starts."""
