# The work that is done once for each text and needs no vocabulary.

cdef enum:
    GRAM_KINDS = 6  # Word 1-, 2- and 3-grams, then character 2-, 3- and 4-grams.


cdef struct Text:
    const uint32_t* chars
    const Unit* units
    const uint32_t* words  # The hashes of the units that are not punctuation.
    const uint32_t* grams[GRAM_KINDS]  # Distinct hashes, in order of first appearance. See `find_grams`.
    int32_t char_count
    int32_t unit_count
    int32_t word_count
    int32_t gram_count[GRAM_KINDS]


cdef int distinct_grams(const uint32_t* items, int length, int n, Map* seen, uint32_t* out) noexcept nogil:
    cdef int i, j, count = 0
    cdef uint64_t state
    map_clear(seen, length)
    for i in range(length - n + 1):
        state = 1
        for j in range(n):
            state = mix(state, items[i + j])
        out[count] = <uint32_t>state
        count += map_add(seen, out[count], count) == count
    return count


cdef int check_pairs(const int64_t[::1] left, const int64_t[::1] right, Py_ssize_t count) except -1:
    cdef Py_ssize_t i
    if left.shape[0] != right.shape[0]:
        raise ValueError("left and right differ in length")
    for i in range(left.shape[0]):
        if not (0 <= left[i] < count and 0 <= right[i] < count):
            raise IndexError(f"pair {i} names a text that does not exist")
    return 0


cdef class Texts:
    cdef Arena arena
    cdef WordLists lists
    cdef Forms forms  # It owns the characters of the first texts.
    cdef Text* items
    cdef Py_ssize_t count
    cdef Py_ssize_t total_chars
    cdef Py_ssize_t longest
    cdef bint has_grams
    cdef readonly object word_counts

    def __cinit__(self, list texts not None, WordLists lists=None, Forms forms=None):
        cdef Py_ssize_t i, length, first = 0 if forms is None else forms.count
        self.lists = NO_LISTS if lists is None else lists
        self.forms = forms
        self.count = first + len(texts)
        for text in texts:
            if not isinstance(text, str):
                raise TypeError(f"expected str, not {type(text).__name__}")
            length = PyUnicode_GET_LENGTH(text)
            self.total_chars += length
            self.longest = max(self.longest, length)
        if self.longest >= 1 << 28:
            raise ValueError("a text is too long to analyse")
        self.arena = Arena()
        self.items = <Text*>self.arena.take(self.count, sizeof(Text))
        cdef uint32_t* chars = <uint32_t*>self.arena.take(self.total_chars, sizeof(uint32_t))
        for i in range(first, self.count):
            length = PyUnicode_GET_LENGTH(texts[i - first])
            PyUnicode_AsUCS4(texts[i - first], <Py_UCS4*>chars, length, 0)
            self.items[i].chars, self.items[i].char_count = chars, length
            chars += length
        for i in range(first):
            length = forms.length(i)
            self.items[i].chars, self.items[i].char_count = forms.chars + forms.starts[i], length
            self.total_chars += length
            self.longest = max(self.longest, length)
        self.analyse()

    def __len__(self):
        return self.count

    cdef int analyse(self) except -1:
        # These are upper bounds. Pages that are never written take no memory.
        cdef Unit* units = <Unit*>self.arena.take(self.total_chars, sizeof(Unit))
        cdef uint32_t* hashes = <uint32_t*>self.arena.take(self.total_chars, sizeof(uint32_t))
        self.word_counts = np.empty(self.count, np.int32)
        cdef int32_t[::1] word_counts = self.word_counts
        cdef Py_ssize_t i
        with nogil:
            for i in range(self.count):
                word_counts[i] = analyse_text(&self.items[i], &self.lists.word_classes, units, hashes)
                units += self.items[i].unit_count
                hashes += word_counts[i]
        return 0

    cdef int need_lists(self) except -1:
        if self.lists is NO_LISTS:
            raise ValueError("these texts were read without word lists, such as a Language's")
        return 0

    cdef int find_grams(self) except -1:
        """Done when a feature first needs them, as the bundled model reads none."""
        if self.has_grams:
            return 0
        cdef uint32_t* hashes = <uint32_t*>self.arena.take(GRAM_KINDS * self.total_chars, sizeof(uint32_t))
        cdef Arena scratch = Arena()
        cdef Map seen
        map_create(&seen, scratch, self.longest)
        cdef Py_ssize_t i
        with nogil:
            for i in range(self.count):
                hashes = list_grams(&self.items[i], hashes, &seen)
        self.has_grams = True
        return 0

    cdef Py_ssize_t longest_in(self, const int64_t[::1] left, const int64_t[::1] right) except -1:
        """Check that these are pairs of positions, and return the characters of their longest text."""
        cdef Py_ssize_t i, longest = 0
        check_pairs(left, right, self.count)
        for i in range(left.shape[0]):
            longest = max(longest, self.items[left[i]].char_count, self.items[right[i]].char_count)
        return longest


cdef int analyse_text(Text* text, const Map* word_classes, Unit* units, uint32_t* hashes) noexcept nogil:
    """Returns the count of its words."""
    cdef int i
    text.units, text.unit_count = units, read_units(text.chars, text.char_count, word_classes, units)
    text.words, text.word_count = hashes, 0
    for i in range(text.unit_count):
        hashes[text.word_count] = units[i].hash
        text.word_count += units[i].kind != PUNCTUATION
    return text.word_count


cdef uint32_t* list_grams(Text* text, uint32_t* hashes, Map* seen) noexcept nogil:
    """Returns the end of what it wrote to `hashes`."""
    cdef int kind
    for kind in range(GRAM_KINDS):
        text.grams[kind] = hashes
        if kind < 3:
            text.gram_count[kind] = distinct_grams(text.words, text.word_count, kind + 1, seen, hashes)
        else:
            text.gram_count[kind] = distinct_grams(text.chars, text.char_count, kind - 1, seen, hashes)
        hashes += text.gram_count[kind]
    return hashes
