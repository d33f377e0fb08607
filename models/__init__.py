"""Torch networks. No I/O."""
