"""archproof checks that code obeys its declared architecture."""

__version__ = "0.1.0"
