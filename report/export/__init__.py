"""Writing bundles: the offline page, the readout and the ZIP."""

FEWER_SAMPLES = (256, 128, 64, 32)  # to carry, where all make a bundle too large to mail
