# Finds the pairs in which one text is a single word, and the other says far more.

cdef enum:
    LONGEST_FRAGMENT = 24
    MANY_WORDS = 4


cdef inline bint continues_word(uint32_t c) noexcept nogil:
    return is_small_letter(c) or c == c"'"


cdef int count_distinct_words(Raw text) noexcept nogil:
    """It stops at MANY_WORDS."""
    cdef uint64_t[MANY_WORDS] seen
    cdef uint64_t state
    cdef uint32_t before
    cdef Py_ssize_t start, at = 0
    cdef int place, count = 0
    while at < text.length and count < MANY_WORDS:
        before = char_at(text, at - 1) if at else c' '
        if not is_small_letter(char_at(text, at)) or before in (c'#', c'_', c"'") or is_alphanumeric(before):
            at += 1
            continue
        start, state = at, 1
        while at < text.length and continues_word(char_at(text, at)):
            state = mix(state, char_at(text, at))
            at += 1
        seen[count], place = state, 0
        while seen[place] != state:
            place += 1
        count += place == count and at - start > 1
    return count


cdef inline bint has_lone_word(Raw a, Raw b) noexcept nogil:
    if min(a.length, b.length) > LONGEST_FRAGMENT:
        return False
    cdef int first = count_distinct_words(a), second = count_distinct_words(b)
    return min(first, second) == 1 and max(first, second) == MANY_WORDS


def lone_word_pairs(tuple texts not None, const int64_t[::1] left not None, const int64_t[::1] right not None):
    check_string_pairs(texts, left, right)
    result = np.empty(left.shape[0], np.uint8)
    cdef uint8_t[::1] out = result
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(left.shape[0]):
            out[pair] = has_lone_word(raw_at(texts, left[pair]), raw_at(texts, right[pair]))
    return result.view(bool)
