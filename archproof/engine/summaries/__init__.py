"""Each repository's verdict in brief, stored by its jobs so that a review only reads."""
