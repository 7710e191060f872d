"""MinHash, by which texts that share most of their words find each other."""

from zlib import crc32

import numpy as np

from hypersdi.text.tokenizer import FOLDED
from hypersdi.text.words import Words

# Texts that share 70% of their pairs of words meet in a bucket 98 times in 100.
_BUCKETS = 10
_HASHES_A_BUCKET = 3
# Written out, because stored buckets depend on them.
_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, 7 * n + 1, 2**64) for n in range(_BUCKETS * _HASHES_A_BUCKET)],
    np.uint64,
)
_COMPARED_WORDS = 3000
_TOO_SHORT_ALONE = 20


def buckets(words: Words) -> list[bytes]:
    """Returns the MinHash buckets of a text's pairs of neighbouring words."""
    tokens = words.fields["text"][:_COMPARED_WORDS]
    if len(tokens) < _TOO_SHORT_ALONE:
        tokens = words.fields["title"] + tokens
    if not tokens:
        return []
    codes = np.array([0, *map(crc32, map(str.encode, map(FOLDED, tokens))), 0], np.uint64)
    pairs = codes[:-1] << np.uint64(32) | codes[1:]
    min_hashes = (pairs * _MULTIPLIERS[:, np.newaxis]).min(axis=1)
    bands = (min_hashes * _MULTIPLIERS).reshape(_BUCKETS, -1).sum(axis=1)
    packed = bands.astype("<u8").tobytes()
    return [packed[start : start + 8] for start in range(0, len(packed), 8)]
