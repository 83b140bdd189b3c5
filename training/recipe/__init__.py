"""The recipe of the bundled model. Run it with `python -m paracade.training.recipe`."""
