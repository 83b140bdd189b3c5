# Python's strings, read without the GIL. That is safe in a tuple, because neither it nor a string can change.

cdef extern from "Python.h" nogil:
    void* item_of "PyTuple_GET_ITEM" (void*, Py_ssize_t)
    bint is_string "PyUnicode_Check" (void*)
    bint is_ascii "PyUnicode_IS_ASCII" (void*)
    Py_ssize_t string_length "PyUnicode_GET_LENGTH" (void*)
    int string_kind "PyUnicode_KIND" (void*)
    void* string_data "PyUnicode_DATA" (void*)
    uint32_t string_char "PyUnicode_READ" (int, const void*, Py_ssize_t)

cdef extern from "Python.h":
    object from_code_points "PyUnicode_FromKindAndData" (int, const void*, Py_ssize_t)


cdef struct Raw:
    # The characters of a Python string, which can be read while the string lives.
    const void* data
    Py_ssize_t length
    int kind


cdef inline Raw raw_of(text) except *:
    # Declaring it a str would refuse subclasses, such as numpy's.
    if not isinstance(text, str):
        raise TypeError(f"expected str, not {type(text).__name__}")
    return Raw(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))


cdef inline Raw raw_at(tuple texts, int64_t row) noexcept nogil:
    """For a row that has passed `check_rows`."""
    cdef void* text = item_of(<void*>texts, row)
    return Raw(string_data(text), string_length(text), string_kind(text))


cdef inline uint32_t char_at(Raw text, Py_ssize_t at) noexcept nogil:
    return string_char(text.kind, text.data, at)


cdef int check_rows(tuple texts, const int64_t[::1] rows) except -1:
    cdef Py_ssize_t at, count = len(texts)
    cdef bint is_sound = True
    with nogil:
        for at in range(rows.shape[0]):
            is_sound &= 0 <= rows[at] < count and is_string(item_of(<void*>texts, rows[at]))
    if not is_sound:
        raise ValueError("a row is not one of the strings")
    return 0


cdef int check_string_pairs(tuple texts, const int64_t[::1] left, const int64_t[::1] right) except -1:
    if left.shape[0] != right.shape[0]:
        raise ValueError("left and right differ in length")
    return check_rows(texts, left) or check_rows(texts, right)


cdef inline bint are_equal(Raw a, Raw b) noexcept nogil:
    """Python keeps a string in the narrowest kind that holds it."""
    return a.length == b.length and a.kind == b.kind and memcmp(a.data, b.data, a.length * a.kind) == 0


def string_lengths(values not None):
    cdef list listed = values if type(values) is list else list(values)
    result = np.empty(len(listed), np.int64)
    cdef int64_t[::1] out = result
    cdef Py_ssize_t i
    for i in range(out.shape[0]):
        value = listed[i]
        out[i] = len(value) if isinstance(value, str) else -1
    return result


def strings_at(tuple texts not None, const int64_t[::1] rows not None):
    check_rows(texts, rows)
    cdef Py_ssize_t at
    return tuple([texts[rows[at]] for at in range(rows.shape[0])])


def first_copies(tuple texts not None):
    cdef int64_t[::1] firsts = np.arange(len(texts), dtype=np.int64)
    check_rows(texts, firsts)
    cdef Arena scratch = Arena()
    cdef Map seen
    map_create(&seen, scratch, len(texts))
    cdef Py_ssize_t row
    cdef uint64_t state
    # Python's hash has a secret key, so nobody can write texts that all collide.
    for row in range(firsts.shape[0]):
        firsts[row] = hash(texts[row])
    with nogil:
        for row in range(firsts.shape[0]):
            state = firsts[row]
            firsts[row] = map_add(&seen, state, row)
            while firsts[row] != row and not are_equal(raw_at(texts, firsts[row]), raw_at(texts, row)):
                state += 1
                firsts[row] = map_add(&seen, state, row)
    return np.asarray(firsts)
