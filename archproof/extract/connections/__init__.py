"""Where code connects to a datastore or a broker: its host, its database, and their settings."""
