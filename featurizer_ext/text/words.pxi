# Cuts normalised text into units: words, and single marks or symbols.

cdef extern from "Python.h":
    # Both only read Unicode's tables.
    bint is_alphanumeric "Py_UNICODE_ISALNUM" (Py_UCS4) nogil
    bint is_numeric "Py_UNICODE_ISNUMERIC" (Py_UCS4) nogil

cdef enum:
    SPACE, LETTER, DIGIT, FOREIGN, SYMBOL, PUNCTUATION

cdef enum:
    NEGATION = -2  # In `word_classes`, beside the numbers that words spell.


cdef struct Unit:
    uint64_t key  # The hash of the piece that would spell it: of a whole word, or of any other unit's first character.
    int32_t start  # Into the text's characters.
    int32_t end
    uint32_t hash
    uint32_t number  # A hash of the value that the unit gives in digits or spells out, or 0.
    uint8_t kind  # LETTER if it has one, else that of its characters.
    uint8_t negates


cdef uint32_t hash_of(str word):
    cdef uint64_t state = 1
    for character in word:
        state = mix(state, ord(character))
    return <uint32_t>state


cdef inline uint32_t number_hash(uint64_t state) noexcept nogil:
    """Positive as an int32, so that it fits a map's value."""
    return (<uint32_t>state >> 1) | 1


cdef int fill_set(Map* map, Arena arena, words) except -1:
    map_create(map, arena, len(words))
    for word in words:
        map_add(map, hash_of(word), 0)
    return 0


cdef class WordLists:
    cdef Arena arena
    cdef Map word_classes
    cdef Map articles
    cdef Map prefixes

    def __cinit__(self, negations, number_words, articles, prefixes):
        self.arena = Arena()
        map_create(&self.word_classes, self.arena, len(negations) + len(number_words))
        for word in negations:
            map_add(&self.word_classes, hash_of(word), NEGATION)
        for word, value in number_words.items():
            map_add(&self.word_classes, hash_of(word), number_hash(hash_of(str(value))))
        fill_set(&self.articles, self.arena, articles)
        fill_set(&self.prefixes, self.arena, ["", *prefixes])


cdef WordLists NO_LISTS = WordLists([], {}, [], [])


cdef inline bint is_digit(uint32_t c) noexcept nogil:
    return c'0' <= c <= c'9'


cdef inline int kind_of(uint32_t c) noexcept nogil:
    if c < 128:
        if c'a' <= (c | 32) <= c'z':
            return LETTER
        return DIGIT if is_digit(c) else SPACE if c <= 32 else PUNCTUATION
    if c < 0x2200 and is_numeric(c):
        return DIGIT
    # The vowel signs of Thai and the Indic scripts are not alphanumeric, but they are part of a word.
    if is_alphanumeric(c) or 0x300 <= c < 0x2000:
        return FOREIGN
    if 0x2000 <= c < 0x2070 or 0x3000 <= c < 0x3040 or c in (0xA1, 0xAB, 0xB7, 0xBB, 0xBF):
        return PUNCTUATION
    return SYMBOL


cdef inline bint is_silent(uint32_t c) noexcept nogil:
    """Inside a word these count for nothing: "don't" is "dont", and "1,000" is "1000"."""
    return c == c"'" or c == c','


cdef inline bint joins_word(const uint32_t* text, int at, int length) noexcept nogil:
    """Whether the mark at `at`, which follows a letter or digit, is inside a word."""
    if at + 1 >= length:
        return False
    if text[at] == c"'":
        return kind_of(text[at - 1]) == LETTER and kind_of(text[at + 1]) == LETTER
    if not (is_digit(text[at - 1]) and is_digit(text[at + 1])):
        return False
    if text[at] == c',':
        return (
            at + 3 < length and is_digit(text[at + 2]) and is_digit(text[at + 3])
            and not (at + 4 < length and is_digit(text[at + 4]))
        )
    return text[at] == c'.'


cdef inline void read_word(const uint32_t* text, int length, const Map* word_classes, Unit* unit) noexcept nogil:
    cdef int kind, at = unit.start
    cdef int32_t word_class
    cdef uint64_t state = 1, digits = 1
    cdef bint has_digit = False
    if at > 0 and text[at - 1] == c'-' and (at == 1 or text[at - 2] == c' '):
        digits = mix(digits, c'-')
    while at < length:
        kind = kind_of(text[at])
        if kind == LETTER:
            unit.kind = LETTER
        elif kind != DIGIT and not joins_word(text, at, length):
            break
        if not is_silent(text[at]):
            state = mix(state, text[at])
            if kind != LETTER:
                digits, has_digit = mix(digits, text[at]), True
        at += 1
    unit.end, unit.key, unit.hash = at, state, <uint32_t>state
    word_class = map_get(word_classes, unit.hash)
    unit.negates = word_class == NEGATION
    unit.number = number_hash(digits) if has_digit else max(word_class, 0)


cdef int read_units(const uint32_t* text, int length, const Map* word_classes, Unit* units) noexcept nogil:
    """Fill `units`, which has room for one for each character, and return how many there are."""
    cdef int kind, at = 0, count = 0
    cdef uint64_t state
    cdef Unit* unit
    while at < length:
        kind = kind_of(text[at])
        if kind == SPACE:
            at += 1
            continue
        unit = &units[count]
        count += 1
        unit.start, unit.kind, unit.number, unit.negates = at, kind, 0, False
        if kind == LETTER or kind == DIGIT:
            read_word(text, length, word_classes, unit)
            at = unit.end
            continue
        state = unit.key = mix(1, text[at])
        at += 1
        if kind == FOREIGN:
            while at < length and kind_of(text[at]) == FOREIGN:
                state = mix(state, text[at])
                at += 1
        else:
            # "!!!" is one mark.
            while at < length and text[at] == text[unit.start]:
                at += 1
        unit.end, unit.hash = at, <uint32_t>state
    return count
