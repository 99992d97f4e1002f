"""Java and Kotlin, which share their packages and may share a module."""
