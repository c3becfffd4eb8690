"""What a program implements, and how one tick runs."""
