"""What an architect reviews: a summary of each repository, and of the organisation."""
