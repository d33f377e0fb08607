"""Tuning the loop detector with Optuna."""
