"""Source files as trees of `ir`. Each module has a subclass of `Lowering`, called `LOWERING`."""
