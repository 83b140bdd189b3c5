# WordPiece tokens: the work that is done once for each text and needs a vocabulary.

cdef enum:
    UNKNOWN = 0
    # The states from which the hashes of a word's first piece, and of a later one, start.
    FIRST_PIECE = 1
    LATER_PIECE = 1 << 30
    FILTER_BITS = 19
    LONGEST_PIECE = 256


cdef inline uint32_t filter_bit(uint64_t state) noexcept nogil:
    return state >> (64 - FILTER_BITS)


cdef class Vocabulary:
    cdef Arena arena
    cdef Map pieces  # By a hash of their characters.
    cdef uint8_t filter[1 << (FILTER_BITS - 3)]  # Unlike the map it fits the cache, and rules out most misses.
    cdef int longest
    cdef Py_ssize_t size
    cdef Spelling spelling

    def __cinit__(self, list pieces not None):
        cdef Py_ssize_t i
        cdef str piece
        cdef Py_UCS4 character
        cdef uint64_t state
        self.arena, self.size = Arena(), len(pieces)
        map_create(&self.pieces, self.arena, self.size)
        for i in range(1, self.size):
            piece = pieces[i]
            if piece.startswith("##"):
                piece, state = piece[2:], LATER_PIECE
            else:
                state = FIRST_PIECE
                count_letter_pairs(&self.spelling, piece)
            for character in piece:
                state = mix(state, character)
            map_add(&self.pieces, state, i)
            map_slot(&self.pieces, state).value = i
            self.filter[filter_bit(state) // 8] |= 1 << filter_bit(state) % 8
            self.longest = max(self.longest, min(len(piece), LONGEST_PIECE))
        learn_spelling(&self.spelling)

    def __len__(self):
        return self.size

    cdef inline bint may_have(self, uint64_t state) noexcept nogil:
        cdef uint32_t bit = filter_bit(state)
        return (self.filter[bit // 8] >> (bit % 8)) & 1

    cdef int longest_piece(self, const uint32_t* chars, int start, int end, uint64_t state, int32_t* piece) noexcept nogil:
        """Find the longest piece at `start`, and return its end. Without one, a single character is unknown."""
        cdef uint64_t[LONGEST_PIECE] states
        cdef int[LONGEST_PIECE] ends
        cdef int at = start, letters = 0, count = 0
        while at < end and letters < self.longest:
            if at == start or not is_silent(chars[at]):
                state = mix(state, chars[at])
                letters += 1
                states[count], ends[count] = state, at + 1
                count += self.may_have(state)
            at += 1
        while count:
            count -= 1
            piece[0] = map_get(&self.pieces, states[count])
            if piece[0] > UNKNOWN:
                return ends[count]
        piece[0] = UNKNOWN
        return start + 1

    cdef inline void prefetch_words(self, const Text* text) noexcept nogil:
        cdef int i
        for i in range(text.unit_count):
            prefetch(map_home(&self.pieces, text.units[i].key), 1)

    cdef int tokenise(self, const Text* text, int32_t* ids, int32_t* owners) noexcept nogil:
        """Write each token's id and the position of its unit, and return how many there are."""
        cdef int i, at, end, count = 0
        cdef const Unit* unit
        for i in range(text.unit_count):
            unit = &text.units[i]
            at = unit.start
            # A run of one mark, or a word in another script, is a single token.
            end = unit.end if unit.kind == LETTER or unit.kind == DIGIT else at + 1
            ids[count], owners[count] = map_get(&self.pieces, unit.key), i
            if ids[count] > UNKNOWN:
                at, count = end, count + 1
            while at < end:
                if at > unit.start and is_silent(text.chars[at]):
                    at += 1
                at = self.longest_piece(
                    text.chars, at, end, FIRST_PIECE if at == unit.start else LATER_PIECE, &ids[count]
                )
                owners[count] = i
                count += 1
        return count


cdef struct TokenSpan:
    const Text* text
    const int32_t* ids
    const int32_t* owners
    int32_t count


cdef class Tokens:
    cdef Arena arena
    cdef Texts texts
    cdef TokenSpan* items
    cdef Vocabulary vocabulary
    cdef int32_t* all_ids
    cdef Py_ssize_t total
    cdef readonly object counts

    def __cinit__(self, Texts texts not None, Vocabulary vocabulary not None):
        self.arena, self.texts, self.vocabulary = Arena(), texts, vocabulary
        self.items = <TokenSpan*>self.arena.take(texts.count, sizeof(TokenSpan))
        self.all_ids = <int32_t*>self.arena.take(texts.total_chars, sizeof(int32_t))
        self.counts = np.empty(texts.count, np.int32)
        cdef int32_t[::1] counts = self.counts
        cdef int32_t* ids = self.all_ids
        cdef int32_t* owners = <int32_t*>self.arena.take(texts.total_chars, sizeof(int32_t))
        cdef Py_ssize_t i
        with nogil:
            for i in range(texts.count):
                if i + 1 < texts.count:
                    vocabulary.prefetch_words(&texts.items[i + 1])
                counts[i] = vocabulary.tokenise(&texts.items[i], ids + self.total, owners + self.total)
                self.items[i] = TokenSpan(&texts.items[i], ids + self.total, owners + self.total, counts[i])
                self.total += counts[i]

    def ids(self):
        return np.array(<int32_t[:self.total + 1]>self.all_ids)[:self.total]


cdef inline uint64_t token_key(const TokenSpan* span, int i) noexcept nogil:
    """Unknown tokens share an id, so their unit tells them apart."""
    if span.ids[i] != UNKNOWN:
        return span.ids[i]
    return edge_key(1, span.text.units[span.owners[i]].hash)
