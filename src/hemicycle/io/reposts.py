"""Finding articles that repeat an earlier one with small edits, without comparing all pairs.

After Broder, "On the resemblance and containment of documents". Sketches propose the pairs, and
the texts themselves decide.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from hemicycle.engine.compilation import compiled

RESEMBLANCE = 0.7  # shared three-word phrases, over those in either text
_SHARED_CAPITALS = 0.9
_BANDS, _ROWS = 32, 4
_LEAST_BANDS = 2  # texts that just resemble each other share about eight
_MOST_COMPARED = 8
_CAPITALISED = re.compile(rb"[A-Z][a-z]+")


@compiled
def _phrases(content: np.ndarray) -> np.ndarray:
    """A hash of each three words in turn. ASCII case and punctuation are ignored."""
    hashes = np.empty(len(content) // 2 + 1, np.uint64)
    count = 0
    word = previous = earlier = np.uint64(0)
    punctuation = 0
    for at in range(len(content) + 1):
        byte = content[at] if at < len(content) else 32
        # Curly quotes and dashes are three bytes that start with E2.
        punctuation = 3 if byte == 0xE2 else max(punctuation - 1, 0)
        is_letter = 97 <= (byte | 32) <= 122 or 48 <= byte <= 57 or byte >= 128
        if is_letter and not punctuation:
            word = (word ^ np.uint64(byte | 32 if byte < 128 else byte)) * np.uint64(0x100000001B3)
        elif word:
            mixed = word + previous * np.uint64(31) + earlier * np.uint64(1009)
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            hashes[count] = mixed ^ (mixed >> np.uint64(32))
            count += 1
            word, previous, earlier = np.uint64(0), word, previous
    return hashes[:count]


@compiled
def _bands(hashes: np.ndarray) -> np.ndarray:
    """The least hash in each bin, with a few bins folded into each band. 0 marks an empty band."""
    least = np.zeros(_BANDS * _ROWS, np.uint64)
    for value in hashes:
        place = value % np.uint64(len(least))
        if least[place] == 0 or value < least[place]:
            least[place] = value
    bands = np.zeros(_BANDS, np.uint64)
    for place in range(len(least)):
        bands[place // _ROWS] = bands[place // _ROWS] * np.uint64(0x100000001B3) + least[place]
    return bands


def sketch(content: bytes) -> np.ndarray:
    """A few numbers, of which two texts that resemble each other almost surely share some."""
    return _bands(_phrases(np.frombuffer(content, np.uint8)))


def _distinct(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + bool(len(values))


def is_repost(one: bytes, other: bytes) -> bool:
    """Whether two texts are mostly the same words, and about the same people and places."""
    first, second = (_phrases(np.frombuffer(x, np.uint8)) for x in (one, other))
    sizes = [_distinct(phrases) for phrases in (first, second, np.append(first, second))]
    if sizes[0] + sizes[1] - sizes[2] < RESEMBLANCE * sizes[2]:
        return False
    # One template filled with other names is another article.
    names, others = ({*_CAPITALISED.findall(x)} for x in (one, other))
    return len(names & others) >= _SHARED_CAPITALS * min(len(names), len(others))


def reposts(sketches: np.ndarray, content_of: Callable[[int], bytes]) -> np.ndarray:
    """Mark each text that is a repost of an earlier one that is not."""
    shared = np.zeros(sketches.shape, bool)
    for band, column in enumerate(sketches.T):
        _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
        shared[:, band] = (counts[inverse] > 1) & (column != 0)
    marked = np.zeros(len(sketches), bool)
    originals: dict[int, list[int]] = defaultdict(list)
    for row in np.flatnonzero(shared.sum(axis=1) >= _LEAST_BANDS).tolist():
        buckets = [originals[key] for key in sketches[row, shared[row]].tolist()]
        # Boilerplate fills a bucket with thousands, so only its latest members are counted.
        votes = Counter(other for bucket in buckets for other in bucket[-_MOST_COMPARED:])
        likeliest = [other for other, n in votes.most_common(_MOST_COMPARED) if n >= _LEAST_BANDS]
        marked[row] = any(is_repost(content_of(row), content_of(other)) for other in likeliest)
        if not marked[row]:
            for bucket in buckets:
                bucket.append(row)
    return marked
