"""Pseudo-relevance feedback: an order takes up the words that its best matches share."""
