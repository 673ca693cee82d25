"""Text to notes. Nothing here looks beyond one file, and nothing changes one."""
