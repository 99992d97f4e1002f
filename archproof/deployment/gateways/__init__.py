"""Reads the routes of gateways and reverse proxies, each as a `Forward`."""
