"""Answers "why did I not get this?"."""
