"""Model folders, and the scorer that runs them."""
