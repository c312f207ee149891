"""Designs in which each annotator sees a few of many claims."""
