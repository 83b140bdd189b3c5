# Short cuts for plain ASCII, which most texts are. They read Python's strings, so they keep the GIL.

cdef extern from "Python.h":
    bint is_ascii "PyUnicode_IS_ASCII" (object)
    const char* ascii_of "(const char*)PyUnicode_DATA" (object)

cdef enum:
    LONGEST_PLAIN = 2048
    LONGEST_RUN = 32

LONGEST_WORD = LONGEST_RUN


def plain_form(text):
    # Declaring it a str would refuse subclasses, such as numpy's.
    if not isinstance(text, str):
        raise TypeError(f"expected str, not {type(text).__name__}")
    cdef char[LONGEST_PLAIN] out
    cdef Py_ssize_t i, size = 0, length = PyUnicode_GET_LENGTH(text)
    cdef char c
    if length > LONGEST_PLAIN or not is_ascii(text):
        return None
    cdef const char* chars = ascii_of(text)
    for i in range(length):
        c = chars[i]
        # All markup, links and mentions have one of these, or "www.".
        if c < c' ' or c in (c'<', c'&', c'@', c'/', c'`', 127):
            return None
        if c == c'.' and size >= 3 and out[size - 1] == out[size - 2] == out[size - 3] == c'w':
            return None
        out[size] = c | 32 if c'A' <= c <= c'Z' else c
        size += c != c' ' or (size > 0 and out[size - 1] != c' ')
    return out[:size - (size > 0 and out[size - 1] == c' ')].decode("ascii")


cdef inline bint is_spacer(char c) noexcept:
    return c in (c' ', c'.', c'*', c'-')


cdef inline bint is_small_letter(char c) noexcept:
    return c'a' <= c <= c'z'


cdef inline bint is_stand_in(char c) noexcept:
    return is_digit(c) or c in (c'@', c'$', c'!')


cdef bint may_be_spaced(const char* chars, Py_ssize_t length) noexcept:
    """A string's characters end with a 0, so one more can be read."""
    cdef Py_ssize_t i
    for i in range(length - 3):
        if is_spacer(chars[i]) & is_spacer(chars[i + 2]):
            if is_small_letter(chars[i + 1]) and is_small_letter(chars[i + 3]) and not is_small_letter(chars[i + 4]):
                return True
    return False


def is_undisguised(text):
    if not isinstance(text, str) or not is_ascii(text):
        return False
    cdef const char* chars = ascii_of(text)
    cdef Py_ssize_t i, length = PyUnicode_GET_LENGTH(text)
    for i in range(1, length):
        if is_small_letter(chars[i]):
            if is_stand_in(chars[i - 1]) or chars[i - 1] == chars[i] == chars[i + 1]:
                return False
        elif is_stand_in(chars[i]) and chars[i] != c'!' and is_small_letter(chars[i - 1]):
            return False
    return not may_be_spaced(chars, length)


cdef bint is_ordinary(text) noexcept:
    cdef Py_ssize_t i, run = 0
    if not isinstance(text, str) or not is_ascii(text):
        return False
    cdef const char* chars = ascii_of(text)
    for i in range(PyUnicode_GET_LENGTH(text)):
        run = (run + 1) * (chars[i] != c' ')
        if run > LONGEST_RUN:
            return False
    return not may_be_spaced(chars, PyUnicode_GET_LENGTH(text))


def ordinary_pairs(
    list texts not None, const int32_t[::1] word_counts not None, const int64_t[::1] left not None,
    const int64_t[::1] right not None,
):
    check_pairs(left, right, min(len(texts), word_counts.shape[0]))
    result = np.zeros(left.shape[0], np.bool_)
    cdef uint8_t[::1] out = result
    cdef Py_ssize_t pair
    for pair in range(left.shape[0]):
        if word_counts[left[pair]] > 1 and word_counts[right[pair]] > 1:
            a, b = texts[left[pair]], texts[right[pair]]
            out[pair] = is_ordinary(a) and is_ordinary(b) and a != b
    return result
