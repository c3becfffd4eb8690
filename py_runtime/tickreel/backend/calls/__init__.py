"""A reel's jobs and calls as the page lists them. Each text is sent once only."""
