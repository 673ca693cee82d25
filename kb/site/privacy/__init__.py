"""What may be published. `published.py` decides it once, before any page is made."""
