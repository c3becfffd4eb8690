"""A program that is a Gymnasium or PettingZoo environment. `tickreel.gym` records one.

Importing these modules imports neither library, nor numpy.
"""
