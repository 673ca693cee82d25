"""Names, anchors and evidence to their targets."""
