"""Where nothing is certain: candidates by their words, their features, and one fitted model."""
