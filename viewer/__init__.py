"""The Dash app around the report's pages. Never imports torch."""
