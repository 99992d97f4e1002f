"""`.ag` text to a checked, immutable spec."""
