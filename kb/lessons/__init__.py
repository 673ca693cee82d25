"""What the notes teach: lessons merged and ranked, recall, recurring trouble and open work."""
