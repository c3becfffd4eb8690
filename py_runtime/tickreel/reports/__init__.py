"""What a verdict or comparison says: its data and sentences, as text, HTML and JUnit XML."""
