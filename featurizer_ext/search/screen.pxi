# The longest common subsequences of each query and its neighbours.

cdef enum:
    PATTERN_WORDS = 16
    DIRECT = 256  # Characters below this are their own places. The next place is for those that a query lacks.

LONGEST_QUERY = 64 * PATTERN_WORDS


cdef struct Pattern:
    uint64_t* masks  # [places, words]: where each character stands in the query.
    int words
    Map places


cdef void pattern_set(Pattern* pattern, void* text) noexcept nogil:
    cdef int i, place, length = string_length(text), kind = string_kind(text), used = DIRECT + 1
    cdef uint32_t c
    pattern.words = (length + 63) // 64
    map_clear(&pattern.places, length)
    memset(pattern.masks, 0, (DIRECT + 1 + (length if kind > 1 else 0)) * pattern.words * sizeof(uint64_t))
    for i in range(length):
        c = string_char(kind, string_data(text), i)
        place = <int>c if c < DIRECT else map_add(&pattern.places, c, used)
        used += place == used
        pattern.masks[place * pattern.words + i // 64] |= <uint64_t>1 << (i % 64)


cdef inline int pattern_match(const Pattern* pattern, int words, int kind, void* text) noexcept nogil:
    """Hyyrö's bit-parallel length. It is inlined with constant `words` and `kind` for the usual texts."""
    cdef uint64_t[PATTERN_WORDS] rows
    cdef uint64_t matches, partial, total, carry
    cdef const void* data = string_data(text)
    cdef Py_ssize_t i
    cdef int word, place, length = 0
    cdef uint32_t c
    for word in range(words):
        rows[word] = ~<uint64_t>0
    for i in range(string_length(text)):
        c = string_char(kind, data, i)
        place = <int>c if c < DIRECT else max(map_get(&pattern.places, c), <int>DIRECT)
        carry = 0
        for word in range(words):
            matches = rows[word] & pattern.masks[place * words + word]
            partial = rows[word] + matches
            total = partial + carry
            carry = (partial < matches) | (total < partial)
            rows[word] = total | (rows[word] - matches)
    for word in range(words):
        length += count_ones(~rows[word])
    return length


def neighbour_subsequences(tuple queries not None, tuple targets not None, const int64_t[:, ::1] rows not None):
    if rows.shape[0] != len(queries):
        raise ValueError("each query needs its neighbours")
    cdef Arena scratch = Arena()
    cdef Pattern pattern
    pattern.masks = <uint64_t*>scratch.take((DIRECT + 1 + 64 * PATTERN_WORDS) * PATTERN_WORDS, sizeof(uint64_t))
    map_create(&pattern.places, scratch, 64 * PATTERN_WORDS)
    result = np.full((3, rows.shape[0], rows.shape[1]), -1, np.int64)
    cdef int64_t[:, :, ::1] out = result
    cdef Py_ssize_t query, at, count = len(targets)
    cdef void* own
    cdef void* other
    cdef bint is_sound = True
    with nogil:
        for query in range(rows.shape[0]):
            own = item_of(<void*>queries, query)
            is_sound &= is_string(own)
            # The lengths come first, so that the cache misses of all the neighbours overlap.
            for at in range(rows.shape[1]):
                if rows[query, at] >= 0:
                    is_sound = is_sound and rows[query, at] < count and is_string(item_of(<void*>targets, rows[query, at]))
                    if is_sound:
                        other = item_of(<void*>targets, rows[query, at])
                        out[1, query, at] = max(string_length(own), string_length(other))
                        out[2, query, at] = min(string_length(own), string_length(other))
            if not is_sound:
                break
            if string_length(own) > 64 * PATTERN_WORDS:
                continue
            pattern_set(&pattern, own)
            for at in range(rows.shape[1]):
                if rows[query, at] >= 0:
                    other = item_of(<void*>targets, rows[query, at])
                    if string_kind(other) == 1 and pattern.words == 1:
                        out[0, query, at] = pattern_match(&pattern, 1, 1, other)
                    elif string_kind(other) == 1 and pattern.words == 2:
                        out[0, query, at] = pattern_match(&pattern, 2, 1, other)
                    else:
                        out[0, query, at] = pattern_match(&pattern, pattern.words, string_kind(other), other)
    if not is_sound:
        raise ValueError("a query or a neighbour is not one of the strings")
    return result
