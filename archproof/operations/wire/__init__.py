"""The objects that several requests or responses share."""
