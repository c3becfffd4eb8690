"""What the studio's page asks Python. Python decides what is shown, and the page draws it."""
