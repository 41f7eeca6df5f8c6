"""Computes the labels of classes, and their examples, from documents or from stored counts."""
