"""Reruns section 6 of the multi-cascade paper. Run it with `python -m benchmarks.multicascade`."""
