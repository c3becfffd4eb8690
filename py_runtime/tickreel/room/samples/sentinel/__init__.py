"""Two travelers fight a guardian that runs on a chart of two layers."""
