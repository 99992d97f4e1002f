"""What an architect reviews: each repository's standing, and the organisation's."""
