"""Links and evidence as a graph. Only this package imports networkx, and only when asked."""
