"""`.ag` specs."""
