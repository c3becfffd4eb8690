"""Apps in processes of their own: the recording of one, and each replay."""
