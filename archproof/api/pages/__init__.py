"""The review as HTML: served page by page, or written as one file. Only `routes` needs FastAPI."""
