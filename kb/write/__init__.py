"""The only package that changes users' files."""
