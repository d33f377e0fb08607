"""The run format and users' files."""
