"""Reads runs and turns them into pages, bundles and leaderboards. Never imports torch."""

TITLE = "Latent readout"
