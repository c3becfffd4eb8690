"""Requests and answers that look like a chat with a model, read as messages.

They come from a reel, so any shape gives a plain reading, and never an error.
"""
