"""Turning page descriptions into HTML, packed data and text."""
