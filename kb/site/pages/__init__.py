"""The pages of the site, as data."""
