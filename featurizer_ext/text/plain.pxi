# Short cuts for plain text, which most is.

cdef enum:
    LONGEST_PLAIN = 2048
    MOST_GROWTH = 3  # An ellipsis becomes three full stops.
    NOT_PLAIN = -1
    SHARP_S = 0xDF
    ELLIPSIS = 0x2026
    EURO = 0x20AC
    EMOJI_SELECTOR = 0xFE0F

# What the normaliser makes of each letter from U+00C0 on. One with a "?" is left to it.
cdef const char* UNACCENTED = (
    b"aaaaaa?ceeeeiiiidnooooo?ouuuuy??aaaaaa?ceeeeiiiidnooooo?ouuuuy?yaaaaaaccccccccddddeeeeeeeeeegggggggghhhh"
    b"iiiiiiiiii??jjkkkllllll??llnnnnnn???oooooo??rrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs"
)


def plain_form(text, bint drops_mentions=False):
    cdef uint32_t[MOST_GROWTH * LONGEST_PLAIN] out
    cdef int size = write_plain(raw_of(text), drops_mentions, out)
    return None if size == NOT_PLAIN else from_code_points(sizeof(uint32_t), out, size)


cdef int write_plain(Raw raw, bint drops_mentions, uint32_t* out) noexcept nogil:
    """Returns how many characters it wrote, or NOT_PLAIN."""
    cdef uint32_t[LONGEST_PLAIN + 1] chars
    cdef int i, at = 0, size = 0, last_semicolon = -1
    cdef uint32_t c
    cdef bint has_content = False, has_mention = False
    cdef Py_ssize_t length = raw.length
    if length > LONGEST_PLAIN:
        return NOT_PLAIN
    for i in range(length):
        c = char_at(raw, i)
        chars[i] = c if c' ' <= c < 128 else folded(c)
        last_semicolon = max(last_semicolon, i if c == c';' else -1)
    chars[length] = c' '
    while at < length:
        c, at = chars[at], at + 1
        if is_alphanumeric_ascii(c):
            c, has_content = c | 32, True
        elif c == c' ':
            if size == 0 or out[size - 1] == c' ':
                continue
        elif c == c'@' and chars[at] != c' ':
            if not drops_mentions or (size > 0 and out[size - 1] != c' ') or is_digit(chars[at]):
                return NOT_PLAIN
            while is_alphanumeric_ascii(chars[at]) or chars[at] == c'_':
                at += 1
            if chars[at] != c' ':
                return NOT_PLAIN
            has_mention = True
            continue
        elif c == c'&':
            if spells_amp(raw, at):
                at += 4
            # An entity ends with a semicolon.
            if chars[at] != c' ' and at <= last_semicolon:
                return NOT_PLAIN
        elif c == c'.' or c == ELLIPSIS:
            if size >= 3 and out[size - 1] == out[size - 2] == out[size - 3] == c'w':
                return NOT_PLAIN
            if c == ELLIPSIS:
                out[size] = out[size + 1] = c = c'.'
                size += 2
        elif c == c'/':
            if may_end_address(out, size):
                return NOT_PLAIN
        elif c == EMOJI_SELECTOR:
            continue
        elif c == SHARP_S:
            out[size] = c = c's'
            size += 1
        elif not is_left_alone(c):
            return NOT_PLAIN
        out[size] = c
        size += 1
    if has_mention and not has_content:
        return NOT_PLAIN
    return size - (size > 0 and out[size - 1] == c' ')


cdef inline bint may_end_address(const uint32_t* out, int size) noexcept nogil:
    """Whether a slash after these characters may be a link's: it follows a colon, or a full stop and letters."""
    cdef int at = size
    while at > 0 and is_small_letter(out[at - 1]):
        at -= 1
    return at > 0 and out[at - 1] == <uint32_t>(c':' if at == size else c'.')


cdef inline bint is_alphanumeric_ascii(uint32_t c) noexcept nogil:
    return c'a' <= (c | 32) <= c'z' or is_digit(c)


cdef inline bint spells_amp(Raw raw, int at) noexcept nogil:
    cdef const char* amp = b"amp;"
    cdef int i
    for i in range(4):
        if at + i >= raw.length or char_at(raw, at + i) != <uint32_t>amp[i]:
            return False
    return True


cdef uint32_t folded(uint32_t c) noexcept nogil:
    """The ASCII character that a common one becomes before links and mentions are sought, or else itself."""
    if 0xC0 <= c < 0x180 and UNACCENTED[c - 0xC0] != c'?':
        return UNACCENTED[c - 0xC0]
    if c in (c'\t', c'\n', c'\r', 0xA0, 0x202F, 0x2800, 0x3000):
        return c' '
    if 0x2010 <= c <= 0x2015:
        return c'-'
    if c in (0xFF01, 0xFF08, 0xFF09, 0xFF0C, 0xFF1A, 0xFF1F):
        return c - 0xFEE0
    return c"'" if c in (0x2018, 0x2019) else c'"' if c in (0x201C, 0x201D, 0x201E) else c


cdef inline bint is_left_alone(uint32_t c) noexcept nogil:
    """Whether it is a mark, an emoji or a Chinese character with which the normaliser has nothing to do."""
    if c < 127:
        return c >= c' ' and c not in (c'<', c'`')
    if 0x1F300 <= c < 0x1FB00 or 0x2600 <= c < 0x2776 or 0x4E00 <= c < 0xA000:
        return True
    return c in (0xA1, 0xA3, 0xAB, 0xB0, 0xB7, 0xBB, 0xBF, 0x2022, EURO, 0x3001, 0x3002, 0x30FB)


cdef inline bint is_spacer(uint32_t c) noexcept nogil:
    return c in (c' ', c'.', c'*', c'-')


cdef inline bint is_small_letter(uint32_t c) noexcept nogil:
    return c - <uint32_t>c'a' < 26


cdef inline int spaced_letters(Raw text) noexcept nogil:
    """The most letters in a row that stand alone, with one spacer between each two."""
    cdef int i, run = 0, last = 0, most = 0
    cdef uint32_t before = 0, c = char_at(text, 0) if text.length else 0, after
    for i in range(text.length):
        after = char_at(text, i + 1) if i + 1 < text.length else 0
        if is_small_letter(c) & (not is_small_letter(before)) & (not is_small_letter(after)):
            run = run + 1 if last == i - 2 and is_spacer(before) else 1
            last, most = i, max(most, run)
        before, c = c, after
    return most


cdef inline int stretch(Raw text) noexcept nogil:
    """The most copies of one letter, a to z, in a row."""
    cdef int i, run = 0, most = 0
    cdef uint32_t c, before = 0
    for i in range(text.length):
        c = char_at(text, i)
        run = ((run & -(c == before)) + 1) & -is_small_letter(c)
        most, before = max(most, run), c
    return most


cdef inline int unspaced_run(Raw text) noexcept nogil:
    cdef int i, run = 0, longest = 0
    for i in range(text.length):
        run = (run + 1) & -(char_at(text, i) != c' ')
        longest = max(longest, run)
    return longest


def longest_run(text):
    return unspaced_run(raw_of(text))
