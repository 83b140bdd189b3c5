"""Finds the texts that are worth scoring against a text, and scores them."""
