"""Which symbols a set stands for, and which names a pattern means."""
