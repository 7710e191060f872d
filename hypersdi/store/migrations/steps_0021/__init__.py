"""The steps of migration 0021. Like it, they are never edited once released."""
