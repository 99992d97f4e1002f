"""Settings, from the files of each framework and without their secrets."""
