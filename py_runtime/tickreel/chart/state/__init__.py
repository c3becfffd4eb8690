"""What an actor keeps between ticks: its frame, its history and its inbox."""
