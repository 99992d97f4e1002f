"""Links within and between repositories. Only `occasion` is imported by every check."""
