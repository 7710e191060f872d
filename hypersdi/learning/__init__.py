"""What a profile learns: from ratings, and by expansion without any. No I/O."""
