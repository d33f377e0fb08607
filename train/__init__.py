"""Tasks, objectives, loops and evaluation. Writes run folders."""
