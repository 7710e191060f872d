"""Patterns in documents and clicks: clusters, events, topics, rhythms and links. No I/O."""
