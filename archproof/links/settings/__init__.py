"""The parts of `service_settings`: layers, the spelling of keys, and config servers."""
