"""What commits say and change, as the sections of an entry."""
