# Matches the words of two texts, and says of each word what the other text has of it.

cdef extern from "simd/cosines.h" nogil:
    ctypedef void (*Products)(const int8_t*, const int8_t**, int, int, int32_t*) noexcept nogil
    void portable_products(const int8_t*, const int8_t**, int, int, int32_t*)
    Products fastest_products(int width)
    enum: WORD_BLOCK
    ctypedef struct Directions:
        const int8_t** rows
        float* to_unit
        uint32_t* hashes
        float* best
        int count
    void find_all_cosines(Directions a, Directions b, int width, Products products, int32_t* sums, float* out)

WORD_HINTS = (
    "best_cosine", "context_cosine", "twin", "likeness", "same_before", "same_after", "moved_forward",
    "moved_back", "misspelling", "near_spelling", "letters_found", "synonym", "opposite", "other_prefix",
    "same_number", "weight", "idf", "number", "negation", "known", "tag", "pause", "scrambled",
)

cdef enum:
    W_BEST_COSINE, W_CONTEXT, W_TWIN, W_LIKENESS, W_BEFORE, W_AFTER, W_FORWARD
    W_BACK, W_MISSPELLING, W_NEAR_SPELLING, W_LETTERS, W_SYNONYM, W_OPPOSITE, W_PREFIX
    W_SAME_NUMBER, W_WEIGHT, W_IDF, W_NUMBER, W_NEGATION, W_KNOWN, W_TAG, W_PAUSE, W_SCRAMBLED, W_HINTS

cdef enum:
    NO_PARTNER = -1
    SHORTEST_STEM = 3
    LONGEST_PREFIX = 5

# Unrelated senses have a product near 0, and it counts from here.
cdef float SENSE_FLOOR = 0.35
cdef float LEAST_LIKENESS = 0.5
cdef float LEAST_MISSPELLING = 0.6
cdef float LARGEST_IDF = 12


cdef struct Half:
    const Wording* wording
    const Lexeme* words
    int count  # How many words fit the length.
    float* hints  # [count, W_HINTS]
    int32_t* partners
    float letter_share
    Directions directions


cdef struct WordMatch:
    Half a
    Half b
    float* likeness  # [a.count, b.count]
    int length
    int width
    int sense_width
    const Map* prefixes
    Products products
    Products sense_products
    int32_t* sums
    int32_t* loose  # The second text's words that have no twin.
    uint64_t masks[128]


cdef int word_match_create(WordMatch* work, Arena arena, Lexemes lexemes, int length, bint portable) except -1:
    work.length, work.width, work.sense_width = length, lexemes.table.width, lexemes.senses.shape[1]
    work.prefixes = &lexemes.embedded.tokens.texts.lists.prefixes
    work.products = <Products>portable_products if portable else fastest_products(work.width)
    work.sense_products = <Products>portable_products if portable else fastest_products(work.sense_width)
    work.sums = <int32_t*>arena.take(4 * length, sizeof(int32_t))
    work.a.partners, work.b.partners = work.sums + length, work.sums + 2 * length
    work.loose = work.sums + 3 * length
    cdef Py_ssize_t room = length + WORD_BLOCK
    cdef const int8_t** rows = <const int8_t**>arena.take(2 * room, sizeof(int8_t*))
    cdef uint32_t* hashes = <uint32_t*>arena.take(2 * room, sizeof(uint32_t))
    cdef float* floats = <float*>arena.take(4 * room, sizeof(float))
    work.a.directions = Directions(rows, floats, hashes, floats + room, 0)
    work.b.directions = Directions(rows + room, floats + 2 * room, hashes + room, floats + 3 * room, 0)
    memset(work.masks, 0, sizeof(work.masks))
    return 0


cdef inline Py_ssize_t match_size(Py_ssize_t a_count, Py_ssize_t b_count) noexcept nogil:
    return (a_count + b_count) * W_HINTS + a_count * b_count + WORD_BLOCK


cdef Py_ssize_t lay_out(WordMatch* work, const Wording* a, const Wording* b, float* memory) noexcept nogil:
    """Place the match of these texts in `memory`, and return the floats that it takes."""
    work.a.wording, work.a.words, work.a.count = a, a.words, min(a.count, work.length)
    work.b.wording, work.b.words, work.b.count = b, b.words, min(b.count, work.length)
    work.a.hints, work.b.hints = memory, memory + work.a.count * W_HINTS
    work.likeness = work.b.hints + work.b.count * W_HINTS
    return match_size(work.a.count, work.b.count)


cdef void match_words(WordMatch* work) noexcept nogil:
    """Every step treats the two texts alike, so that swapping them swaps the result exactly."""
    describe_words(work, &work.a, work.b.wording)
    describe_words(work, &work.b, work.a.wording)
    find_cosines(work)
    pair_twins(work, True, True)
    pair_twins(work, True, False)
    pair_twins(work, False, True)
    pair_twins(work, False, False)
    relate_the_rest(work)
    follow_order(&work.a, &work.b)
    follow_order(&work.b, &work.a)
    find_letters(&work.a, work.b.wording)
    find_letters(&work.b, work.a.wording)


cdef void describe_words(WordMatch* work, Half* half, const Wording* other) noexcept nogil:
    cdef int i
    cdef float* hints
    cdef const Lexeme* word
    cdef const Wording* own = half.wording
    memset(half.hints, 0, half.count * W_HINTS * sizeof(float))
    work.products(other.rows[other.count], own.rows, half.count, work.width, work.sums)
    for i in range(half.count):
        word, hints, half.partners[i] = &own.words[i], half.hints + i * W_HINTS, NO_PARTNER
        hints[W_CONTEXT] = work.sums[i] * word.to_unit * other.sentence_to_unit
        hints[W_WEIGHT], hints[W_IDF] = word.weight, word.idf / LARGEST_IDF
        hints[W_NUMBER], hints[W_NEGATION] = word.unit.number != 0, word.unit.negates
        hints[W_KNOWN], hints[W_TAG], hints[W_PAUSE] = word.sense != NULL, word.is_tag, word.pauses
        hints[W_SCRAMBLED] = word.scrambled
        half.directions.rows[i], half.directions.to_unit[i] = own.rows[i], word.to_unit
        half.directions.hashes[i], half.directions.best[i] = word.hash, 0
    half.directions.count = half.count


cdef inline float larger(float a, float b) noexcept nogil:
    """In this form it compiles to one instruction, where `max` can become a branch."""
    return a if a > b else b


cdef inline void raise_both(WordMatch* work, int i, int j, int hint, float value) noexcept nogil:
    work.a.hints[i * W_HINTS + hint] = larger(work.a.hints[i * W_HINTS + hint], value)
    work.b.hints[j * W_HINTS + hint] = larger(work.b.hints[j * W_HINTS + hint], value)


cdef void find_cosines(WordMatch* work) noexcept nogil:
    cdef int i, j
    cdef const Lexeme* word
    find_all_cosines(work.a.directions, work.b.directions, work.width, work.products, work.sums, work.likeness)
    for j in range(work.b.count):
        work.b.hints[j * W_HINTS + W_BEST_COSINE] = work.b.directions.best[j]
    for i in range(work.a.count):
        word = &work.a.words[i]
        work.a.hints[i * W_HINTS + W_BEST_COSINE] = work.a.directions.best[i]
        if word.unit.number:
            for j in range(work.b.count):
                raise_both(work, i, j, W_SAME_NUMBER, word.unit.number == work.b.words[j].unit.number)


cdef inline void pair_twins(WordMatch* work, bint same_before, bint same_after) noexcept nogil:
    """Pair off the copies of each word, first with first, among those that have these neighbours in common."""
    cdef int i, j
    cdef const Lexeme* word
    cdef const Lexeme* other
    for i in range(work.a.count):
        if work.a.partners[i] != NO_PARTNER or work.a.hints[i * W_HINTS + W_BEST_COSINE] < 1:
            continue
        word = &work.a.words[i]
        for j in range(work.b.count):
            other = &work.b.words[j]
            if (
                word.hash == other.hash and work.b.partners[j] == NO_PARTNER
                and (not same_before or word.before == other.before) and (not same_after or word.after == other.after)
            ):
                work.a.partners[i], work.b.partners[j] = j, i
                raise_both(work, i, j, W_TWIN, 1)
                raise_both(work, i, j, W_LIKENESS, 1)
                break


cdef void relate_the_rest(WordMatch* work) noexcept nogil:
    """Each word with no twin takes the likest of the other text's such words as its partner."""
    cdef int i, j, place, count = 0
    cdef float likeness
    for j in range(work.b.count):
        work.loose[count] = j
        count += not work.b.hints[j * W_HINTS + W_TWIN]
    for i in range(work.a.count if count else 0):
        if work.a.hints[i * W_HINTS + W_TWIN]:
            continue
        mark_spelling(work, &work.a.words[i], True)
        for place in range(count):
            j = work.loose[place]
            likeness = work.likeness[i * work.b.count + j] = relate(work, i, j)
            if likeness > max(work.a.hints[i * W_HINTS + W_LIKENESS], LEAST_LIKENESS):
                work.a.partners[i] = j
            if likeness > max(work.b.hints[j * W_HINTS + W_LIKENESS], LEAST_LIKENESS):
                work.b.partners[j] = i
            raise_both(work, i, j, W_LIKENESS, likeness)
        mark_spelling(work, &work.a.words[i], False)


cdef inline bint has_spelling(const Lexeme* word) noexcept nogil:
    return word.unit.kind == LETTER and word.unit.end - word.unit.start <= 64


cdef inline void mark_spelling(WordMatch* work, const Lexeme* word, bint on) noexcept nogil:
    cdef int k
    cdef uint64_t* mask
    for k in range(word.unit.end - word.unit.start if has_spelling(word) else 0):
        mask = &work.masks[as_read(work.a.wording.text.chars[word.unit.start + k])]
        mask[0] = mask[0] | <uint64_t>1 << k if on else 0


cdef inline float relate(WordMatch* work, int i, int j) noexcept nogil:
    """Raise the hints of two words, and return their likeness. The first one's spelling is marked."""
    cdef const Lexeme* word = &work.a.words[i]
    cdef const Lexeme* other = &work.b.words[j]
    cdef float sense, spelling, likeness = work.likeness[i * work.b.count + j]
    cdef bint both_known = word.sense != NULL and other.sense != NULL
    if word.hash == other.hash or (word.unit.number and word.unit.number == other.unit.number):
        likeness = max(likeness, <float>0.9)
    if both_known:
        work.sense_products(word.sense, <const int8_t**>&other.sense, 1, work.sense_width, work.sums)
        sense = work.sums[0] / <float>(127 * 127)
        if sense > SENSE_FLOOR:
            raise_both(work, i, j, W_SYNONYM, (sense - SENSE_FLOOR) / (1 - SENSE_FLOOR))
            likeness = max(likeness, sense)
        elif sense < -SENSE_FLOOR:
            raise_both(work, i, j, W_OPPOSITE, (-sense - SENSE_FLOOR) / (1 - SENSE_FLOOR))
    if has_spelling(word) and has_spelling(other):
        spelling = spelling_share(work, word.unit, other.unit)
        raise_both(work, i, j, W_NEAR_SPELLING if both_known else W_MISSPELLING, spelling)
        if spelling >= LEAST_MISSPELLING:
            likeness = likeness if both_known else max(likeness, spelling)
        if spelling >= <float>0.4:
            raise_both(work, i, j, W_PREFIX, prefixes_differ(work, word.unit, other.unit))
    return likeness


cdef inline float spelling_share(WordMatch* work, const Unit* word, const Unit* other) noexcept nogil:
    cdef uint64_t matches, row = ~<uint64_t>0
    cdef int k
    for k in range(other.start, other.end):
        matches = row & work.masks[as_read(work.b.wording.text.chars[k])]
        row = (row + matches) | (row - matches)
    return ratio(2 * count_ones(~row), word.end - word.start + other.end - other.start)


cdef inline bint is_prefix(const Map* prefixes, const uint32_t* chars, int length) noexcept nogil:
    cdef uint64_t state = 1
    cdef int k
    for k in range(length if length <= LONGEST_PREFIX else 0):
        state = mix(state, chars[k])
    return length <= LONGEST_PREFIX and map_get(prefixes, <uint32_t>state) >= 0


cdef bint prefixes_differ(WordMatch* work, const Unit* word, const Unit* other) noexcept nogil:
    """Whether they are one stem after two prefixes, as "mute" and "unmute" or "encode" and "decode"."""
    cdef const uint32_t* a = work.a.wording.text.chars + word.start
    cdef const uint32_t* b = work.b.wording.text.chars + other.start
    cdef int stem = 0, m = word.end - word.start, n = other.end - other.start
    while m > 0 and n > 0 and a[m - 1] == b[n - 1] and word.hash != other.hash:
        stem, m, n = stem + 1, m - 1, n - 1
        if stem >= SHORTEST_STEM and is_prefix(work.prefixes, a, m) and is_prefix(work.prefixes, b, n):
            return True
    return False


cdef void follow_order(Half* own, const Half* other) noexcept nogil:
    """A word has moved by the words that it has crossed, of which a rare one counts more."""
    cdef int i, k, partner, latest = NO_PARTNER, crossings_end = 0
    cdef float* hints
    # Most words are in order, so the search for those that a word has crossed ends at the last that is not.
    for i in range(own.count):
        crossings_end = i + 1 if NO_PARTNER < own.partners[i] < latest else crossings_end
        latest = max(latest, own.partners[i])
    for i in range(own.count):
        partner, hints = own.partners[i], own.hints + i * W_HINTS
        if partner == NO_PARTNER:
            continue
        hints[W_BEFORE] = own.words[i].before == other.words[partner].before
        hints[W_AFTER] = own.words[i].after == other.words[partner].after
        for k in range(i + 1, crossings_end):
            if NO_PARTNER < own.partners[k] < partner:
                hints[W_FORWARD] += own.hints[k * W_HINTS + W_IDF]
                own.hints[k * W_HINTS + W_BACK] += hints[W_IDF]
        hints[W_FORWARD] /= <float>0.5 + hints[W_FORWARD]
        hints[W_BACK] /= <float>0.5 + hints[W_BACK]


cdef void find_letters(Half* half, const Wording* other) noexcept nogil:
    """A letter is found if it is in a run of four that the other text has. Runs are compared by 11 bits."""
    cdef const Wording* own = half.wording
    cdef const Lexeme* word
    cdef int i, at, found, total = 0, ahead = GRAM_LETTERS - 1, covered = 0, letters = 0
    cdef uint16_t gram
    for i in range(half.count):
        word, found = &half.words[i], 0
        for at in range(word.first_letter, word.letter_end):
            while ahead < min(at + GRAM_LETTERS, own.letter_count):
                gram = own.grams[ahead]
                ahead += 1
                covered = ahead if other.gram_bits[gram // 64] >> gram % 64 & 1 else covered
            found += at < covered
        total, letters = total + found, letters + word.letter_end - word.first_letter
        half.hints[i * W_HINTS + W_LETTERS] = max(
            ratio(found, word.letter_end - word.first_letter), half.hints[i * W_HINTS + W_TWIN]
        )
    half.letter_share = ratio(total, letters)
