"""The signals. Each takes a situation, and gives `Reason`s why some lessons apply to it."""
