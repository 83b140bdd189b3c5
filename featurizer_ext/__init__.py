"""Compiled kernels. Each works on a whole batch without the GIL."""
