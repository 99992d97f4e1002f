"""Reads how a repository is built, configured and deployed. Nothing of the repository is run."""
