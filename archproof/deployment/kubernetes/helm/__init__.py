"""Renders Helm charts, as far as their templates keep to the common part of the language."""
