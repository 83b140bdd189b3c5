"""Finds the rows that repeat an earlier row, or a reference set."""
