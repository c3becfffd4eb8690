"""Running again. Nothing here can import `live`, so nothing here can reach an executor."""
