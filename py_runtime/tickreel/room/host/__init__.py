"""The live room: its server, its journal and its takes."""
