# Finds where a text may be disguised, so that Python reads only that.


cdef inline bint is_stand_in(uint32_t c) noexcept nogil:
    cdef bint is_letterlike_digit = (c - <uint32_t>c'0' < 10) & (c != c'2') & (c != c'6')
    return is_letterlike_digit | (c == c'@') | (c == c'$') | (c == c'!') | (c == EURO)


cdef (Py_ssize_t, Py_ssize_t) find_disguises(Raw text) noexcept nogil:
    cdef uint32_t c, before = 0, earlier = 0
    cdef Py_ssize_t i, start = text.length, end = 0
    cdef bint is_letter, was_letter = False, stands_in, stood_in = False, is_stretched, touches_letter
    if spaced_letters(text) >= 3:
        return 0, text.length
    for i in range(text.length):
        c = char_at(text, i)
        is_letter, stands_in = is_small_letter(c), is_stand_in(c)
        is_stretched = is_letter & (c == before) & (c == earlier)
        touches_letter = (stood_in & is_letter) | (was_letter & stands_in & (c != c'!'))
        if is_stretched | touches_letter:
            start, end = min(start, i), i + 1
        earlier, before, was_letter, stood_in = before, c, is_letter, stands_in
    if not end:
        return 0, 0
    while start > 0 and char_at(text, start - 1) != c' ':
        start -= 1
    while end < text.length and char_at(text, end) != c' ':
        end += 1
    return start, end


def disguised_span(text):
    return find_disguises(raw_of(text))


def unusual_texts(tuple texts not None, int long_run):
    cdef int64_t[::1] rows = np.arange(len(texts), dtype=np.int64)
    check_rows(texts, rows)
    cdef Py_ssize_t row, count = 0
    cdef Raw text
    with nogil:
        for row in range(rows.shape[0]):
            text = raw_at(texts, row)
            rows[count] = row
            count += unspaced_run(text) >= long_run or find_disguises(text)[1] > 0
    return np.asarray(rows)[:count].tolist()
