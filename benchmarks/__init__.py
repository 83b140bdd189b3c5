"""Measures Paracade beside its peers. Run it from the checkout with `python -m benchmarks`."""
