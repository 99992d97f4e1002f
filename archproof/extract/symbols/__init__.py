"""Classes, functions and fields, with what they use. Only rules on symbols need them."""
