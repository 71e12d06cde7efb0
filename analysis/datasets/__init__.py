"""Labelled data sets: their parts, their files and their README."""
