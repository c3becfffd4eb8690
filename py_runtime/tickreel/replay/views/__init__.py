"""What the studio shows, decided here: the page only draws it."""
