"""What the notes teach: merged and ordered lessons, stale ones, recurring trouble, open work."""
