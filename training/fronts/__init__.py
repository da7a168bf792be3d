"""Trains Make Openable's ranker on procedural furniture: python -m physpart.training.fronts.train"""
