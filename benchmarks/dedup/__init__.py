"""Deduplication beside semhash and MinHash."""
