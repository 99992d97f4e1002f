"""The platform on loopback without Docker, for `make stack`, the tests and the benchmarks."""
