"""Reading labelled pairs, training, export and evaluation.

This package imports without TensorFlow. The modules that need it say which extra to install.
"""
