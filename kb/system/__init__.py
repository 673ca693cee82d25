"""Worker processes, atomic files and lazy imports."""
