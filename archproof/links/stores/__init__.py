"""Which datastores and brokers a service or a file connects to. Rules and the map share this."""
