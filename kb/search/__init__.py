"""Full-text search. Only this package imports Whoosh."""
