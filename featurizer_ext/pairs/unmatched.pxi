# Finds the words of two short texts in another language that nothing in the other text can be a spelling of.

cdef enum:
    LONGEST_COMPARED = 99
    LONGEST_FIRM_WORD = 24
    MOST_IN_A_SHORT_TEXT = 10  # Of more Chinese characters, one may be added anywhere.
    # The kinds of letter that a slip changes at most: in a to z, and where letters have accents or variants.
    LATIN_SLIP = 2
    OTHER_SLIP = 4
    FIRST_GREEK = 0x370  # Letters before this are Latin.
    WIDE = 0x2E80  # From here on, a character says about as much as three letters do.


cdef struct Spelled:
    int start  # Into its text's letters.
    int end
    int clause
    uint64_t letters  # A bit for each kind that it has.


cdef struct Phrase:
    uint32_t letters[LONGEST_COMPARED]  # Without what stands between the words.
    Spelled words[LONGEST_COMPARED]
    int letter_count
    int word_count
    int latin
    int other
    int digits


cdef struct Sizes:
    int whole
    int unmatched
    int clauses  # Those that have an unmatched word.


cdef inline uint32_t without_greek_accent(uint32_t c) noexcept nogil:
    if c in (0x390, 0x3AF, 0x3CA):
        return 0x3B9
    if c in (0x3B0, 0x3CB, 0x3CD):
        return 0x3C5
    if 0x3AC <= c <= 0x3AE:
        return 0x3B1 if c == 0x3AC else 0x3B5 if c == 0x3AD else 0x3B7
    return 0x3BF if c == 0x3CC else 0x3C9 if c == 0x3CE else c


cdef inline uint64_t letter_bit(uint32_t c) noexcept nogil:
    """The letters of a small alphabet each get their own."""
    if c < 128:
        return <uint64_t>1 << (c % 64)
    return <uint64_t>1 << (without_greek_accent(c) % 64 if c < 0x1000 else c * GOLDEN >> 58)


cdef inline bint may_be_laughter(uint32_t first, int count, uint64_t kinds) noexcept nogil:
    """As "kkk", "jajeha", or the bare consonants of Korean."""
    cdef uint64_t laughing = letter_bit(c'h') | letter_bit(c'j') | letter_bit(c'a') | letter_bit(c'e')
    if count > 3 and (count_ones(kinds) <= 3 or kinds == laughing):
        return True
    return (count > 1 and count_ones(kinds) == 1) or 0x1100 <= first < 0x1200


cdef inline bint is_unspaced(uint32_t c) noexcept nogil:
    return 0xE00 <= c < 0x10A0 or 0x1780 <= c < 0x1800 or 0x3040 <= c < 0xA000


cdef inline bint is_optional_mark(uint32_t c) noexcept nogil:
    return 0x300 <= c < 0x370 or 0x483 <= c < 0x48A or 0x591 <= c < 0x5C8 or 0x64B <= c < 0x660 or c == 0x670


cdef inline bint is_in_word(uint32_t c) noexcept nogil:
    if c < 128:
        return is_small_letter(c) or is_digit(c)
    return is_alphanumeric(c) or is_optional_mark(c) or (0x900 <= c < 0xE00 and not 0x964 <= c <= 0x965)


cdef inline int phrase_size(const Phrase* phrase, const Spelled* word) noexcept nogil:
    return (word.end - word.start) * (3 if phrase.letters[word.start] >= WIDE else 1)


cdef void read_phrase(Raw text, Phrase* phrase) noexcept nogil:
    """Any mark but an apostrophe begins a new clause."""
    cdef int at, clause = 0
    cdef uint32_t c, before = c' '
    cdef Spelled* word = NULL
    phrase.letter_count = phrase.word_count = phrase.latin = phrase.other = phrase.digits = 0
    for at in range(text.length):
        c = char_at(text, at)
        if not is_in_word(c):
            clause += c != c' ' and c != c"'"
            word = NULL
            continue
        if word == NULL or is_unspaced(c) or is_unspaced(before):
            word = &phrase.words[phrase.word_count]
            word.start, word.clause, word.letters = phrase.letter_count, clause, 0
            phrase.word_count += 1
        phrase.letters[phrase.letter_count] = before = c
        phrase.letter_count += 1
        word.end = phrase.letter_count
        if not is_optional_mark(c):
            word.letters |= letter_bit(c)
        if is_digit(c):
            phrase.digits += 1
        elif c < FIRST_GREEK:
            phrase.latin += 1
        else:
            phrase.other += 1


cdef bint has_letters(const Phrase* phrase, const uint32_t* letters, int count) noexcept nogil:
    cdef int at
    for at in range(phrase.letter_count - count + 1):
        if phrase.letters[at] == letters[0] and memcmp(&phrase.letters[at], letters, count * sizeof(uint32_t)) == 0:
            return True
    return False


cdef bint has_near_spelling(const Phrase* phrase, const Spelled* word, const uint32_t* letters) noexcept nogil:
    """A slip changes few kinds of letter. In a to z it keeps the first, or swaps it with the second."""
    cdef const Spelled* other
    cdef uint32_t first
    cdef int at, changed
    for at in range(phrase.word_count):
        other = &phrase.words[at]
        changed, first = count_ones(word.letters ^ other.letters), phrase.letters[other.start]
        if letters[0] >= 128:
            if changed <= OTHER_SLIP and word.letters & other.letters:
                return True
        elif changed <= LATIN_SLIP and (first == letters[0] or (changed == 0 and word.end - word.start > 1)):
            return True
    return False


cdef class Unmatched:
    cdef Arena arena
    cdef Map light_words
    cdef Profile profile
    cdef float least_foreignness
    cdef float per_character

    def __cinit__(self, light_words, Profile profile not None, float least_foreignness, float per_character):
        self.arena, self.profile = Arena(), profile
        self.least_foreignness, self.per_character = least_foreignness, per_character
        fill_set(&self.light_words, self.arena, light_words)

    def shares(self, tuple texts not None, const int64_t[::1] left not None, const int64_t[::1] right not None):
        check_string_pairs(texts, left, right)
        result = np.zeros((left.shape[0], 2), np.float32)
        cdef float[:, ::1] out = result
        cdef Py_ssize_t pair
        with nogil:
            for pair in range(left.shape[0]):
                self.compare(raw_at(texts, left[pair]), raw_at(texts, right[pair]), &out[pair, 0])
        return result

    cdef void compare(self, Raw first, Raw second, float* out) noexcept nogil:
        cdef Phrase a, b
        if max(first.length, second.length) > LONGEST_COMPARED:
            return
        cdef bint is_foreign = self.are_foreign(first, second)
        if not is_foreign and first.kind == 1:
            return
        read_phrase(first, &a)
        read_phrase(second, &b)
        cdef bint is_latin = is_foreign and a.other == b.other == 0
        if not is_latin and not (a.latin == b.latin == 0 and a.other > a.digits and b.other > b.digits):
            return
        cdef Sizes of_a = self.measure(&a, &b), of_b = self.measure(&b, &a)
        cdef int longer = max(of_a.whole, of_b.whole)
        out[0] = ratio(max(of_a.unmatched, of_b.unmatched), longer)
        out[1] = ratio(max(of_a.clauses, of_b.clauses), longer)

    cdef inline bint are_foreign(self, Raw a, Raw b) noexcept nogil:
        cdef int first = self.profile.measure(a, True)
        if first == CLEARLY_NATIVE:
            return False
        cdef float needed = larger(self.least_foreignness, self.per_character * a.length)
        needed += larger(self.least_foreignness, self.per_character * b.length)
        return first + self.profile.measure(b, True) >= needed

    cdef Sizes measure(self, const Phrase* own, const Phrase* other) noexcept nogil:
        cdef const Spelled* word
        cdef int at, size, clause_size = 0
        cdef bint is_tainted = False
        cdef Sizes sizes = Sizes(0, 0, 0)
        for at in range(own.word_count):
            word = &own.words[at]
            size = phrase_size(own, word)
            sizes.whole += size
            clause_size += size
            if self.is_unmatched(own, word, other):
                sizes.unmatched += size
                is_tainted |= own.word_count <= MOST_IN_A_SHORT_TEXT or not is_unspaced(own.letters[word.start])
            if at + 1 == own.word_count or own.words[at + 1].clause != word.clause:
                sizes.clauses += clause_size * is_tainted
                clause_size, is_tainted = 0, False
        sizes.clauses = max(sizes.unmatched, sizes.clauses)
        return sizes

    cdef bint is_unmatched(self, const Phrase* own, const Spelled* word, const Phrase* other) noexcept nogil:
        cdef const uint32_t* letters = &own.letters[word.start]
        cdef int count = word.end - word.start
        if has_letters(other, letters, count) or not self.is_firm(letters, count, word.letters):
            return False
        return is_unspaced(letters[0]) or not has_near_spelling(other, word, letters)

    cdef bint is_firm(self, const uint32_t* letters, int count, uint64_t kinds) noexcept nogil:
        """Whether it is no light word, laughter or code, and has no digit or optional mark."""
        cdef uint64_t state = 1
        cdef bint has_vowel = count < 4 or letters[0] >= 128
        cdef int at
        if count > LONGEST_FIRM_WORD or may_be_laughter(letters[0], count, kinds):
            return False
        for at in range(count):
            if (is_numeric(letters[at]) and letters[at] < WIDE) or is_optional_mark(letters[at]):
                return False
            has_vowel |= letters[at] in (c'a', c'e', c'i', c'o', c'u', c'y')
            state = mix(state, letters[at])
        return has_vowel and map_get(&self.light_words, <uint32_t>state) < 0
