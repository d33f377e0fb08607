"""Writing bundles: the offline page, the readout and the ZIP."""
