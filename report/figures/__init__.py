"""One file a figure. `chart` holds what they share."""
