"""What players, the owner and the studio are told of a room. It changes no state."""
