# What follows from matching the words: a pair's features, and the network's inputs.

MATCH_MEASURES = (
    "cosine_cover", "match_cover", "missing", "worst_missing", "stray", "letter_cover", "twin_share",
    "run_share", "moved", "words", "opposite", "other_prefix",
)

cdef enum:
    COSINE_COVER, MATCH_COVER, MISSING, WORST_MISSING, STRAY, LETTER_COVER, TWIN_SHARE
    RUN_SHARE, MOVED, WORD_COUNT, MOST_OPPOSITE, ANY_PREFIX, MEASURES

cdef enum:
    MOST_MATCHED_WORDS = 256


cdef void measure_half(const Half* half, float* out) noexcept nogil:
    cdef int i
    cdef float weight, missing, total = 0
    cdef const float* hints
    memset(out, 0, MEASURES * sizeof(float))
    for i in range(half.count):
        hints = half.hints + i * W_HINTS
        weight = hints[W_WEIGHT]
        missing = weight * (1 - min(max(hints[W_LIKENESS], hints[W_LETTERS] * hints[W_LETTERS]), <float>1))
        total += weight
        out[COSINE_COVER] += weight * hints[W_BEST_COSINE]
        out[MISSING] += missing
        out[WORST_MISSING] = max(out[WORST_MISSING], missing)
        out[STRAY] += missing * (1 - hints[W_CONTEXT])
        out[TWIN_SHARE] += hints[W_TWIN] / half.count
        out[RUN_SHARE] += hints[W_AFTER] / half.count
        out[MOVED] += hints[W_IDF] * (hints[W_FORWARD] + hints[W_BACK])
        out[MOST_OPPOSITE] = max(out[MOST_OPPOSITE], hints[W_OPPOSITE])
        out[ANY_PREFIX] = max(out[ANY_PREFIX], hints[W_PREFIX])
    out[COSINE_COVER], out[MATCH_COVER] = ratio(out[COSINE_COVER], total), ratio(total - out[MISSING], total)
    out[MISSING], out[STRAY], out[MOVED] = log1pf(out[MISSING]), log1pf(out[STRAY]), log1pf(out[MOVED])
    out[LETTER_COVER], out[WORD_COUNT] = half.letter_share, log1pf(half.count)


cdef int measuring_matcher(Matcher* work, Arena scratch, Lexemes lexemes, int length) except -1:
    """One whose hints are only scratch."""
    matcher_create(work, scratch, lexemes, length, False)
    work.a.hints = <float*>scratch.take(length * (2 * W_HINTS + length), sizeof(float))
    work.b.hints, work.likeness = work.a.hints + length * W_HINTS, work.a.hints + 2 * length * W_HINTS
    return 0


def match_features(Lexemes lexemes not None, const int64_t[::1] left not None, const int64_t[::1] right not None):
    cdef int k, length = min(max(lexemes.embedded.tokens.texts.longest_in(left, right), 1), MOST_MATCHED_WORDS)
    cdef Arena scratch = Arena()
    cdef Matcher work
    measuring_matcher(&work, scratch, lexemes, length)
    result = np.empty((left.shape[0], 2 * MEASURES), np.float32)
    cdef float[:, ::1] out = result
    cdef float[MEASURES] a, b
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(left.shape[0]):
            match_words(&work, &lexemes.items[left[pair]], &lexemes.items[right[pair]])
            measure_half(&work.a, a)
            measure_half(&work.b, b)
            for k in range(MEASURES):
                out[pair, 2 * k], out[pair, 2 * k + 1] = min(a[k], b[k]), max(a[k], b[k])
    return result


cdef void pad_half(const Half* half, int length, int32_t* pieces, float* mask) noexcept nogil:
    cdef int i
    memset(half.hints + half.count * W_HINTS, 0, (length - half.count) * W_HINTS * sizeof(float))
    for i in range(length):
        pieces[i], mask[i] = half.words[i].piece if i < half.count else UNKNOWN, i < half.count


def word_inputs(
    Lexemes lexemes not None, const int64_t[::1] left not None, const int64_t[::1] right not None, int length,
    bint portable=False,
):
    cdef Py_ssize_t pair, pairs = left.shape[0]
    cdef int i, j
    lexemes.embedded.tokens.texts.longest_in(left, right)
    if not 0 < length <= 1 << 14:
        raise ValueError(f"length must be from 1 to {1 << 14}, not {length}")
    pieces = np.empty((2 * pairs, length), np.int32)
    tokens = np.empty((2 * pairs, length, W_HINTS), np.float32)
    cosines = np.empty((2 * pairs, length, length), np.float32)
    mask = np.empty((2 * pairs, length, 1), np.float32)
    cdef int32_t[:, ::1] pieces_out = pieces
    cdef float[:, :, ::1] tokens_out = tokens, cosines_out = cosines, mask_out = mask
    cdef Arena scratch = Arena()
    cdef Matcher work
    cdef float* mirror
    matcher_create(&work, scratch, lexemes, length, portable)
    with nogil:
        for pair in range(pairs):
            work.a.hints, work.b.hints = &tokens_out[pair, 0, 0], &tokens_out[pairs + pair, 0, 0]
            work.likeness, mirror = &cosines_out[pair, 0, 0], &cosines_out[pairs + pair, 0, 0]
            for i in range(length * length):
                work.likeness[i] = PADDING
            match_words(&work, &lexemes.items[left[pair]], &lexemes.items[right[pair]])
            for i in range(length):
                for j in range(length):
                    mirror[i * length + j] = work.likeness[j * length + i]
            pad_half(&work.a, length, &pieces_out[pair, 0], &mask_out[pair, 0, 0])
            pad_half(&work.b, length, &pieces_out[pairs + pair, 0], &mask_out[pairs + pair, 0, 0])
    return pieces, tokens, cosines, mask


cdef inline bint may_be_name(const Lexeme* word) noexcept nogil:
    return (
        word.sense == NULL and word.unit.kind == LETTER and not word.unit.number and not word.is_tag
        and word.unit.end - word.unit.start >= 4
    )


cdef bint has_rare_word(const Wording* wording) noexcept nogil:
    cdef int i
    for i in range(wording.count):
        if may_be_name(&wording.words[i]):
            return True
    return False


cdef bint find_rare_word(const Half* half, int64_t* span) noexcept nogil:
    cdef int i
    cdef float most = -1
    cdef const float* hints
    for i in range(half.count):
        hints = half.hints + i * W_HINTS
        if may_be_name(&half.words[i]) and max(hints[W_MISSPELLING], hints[W_LETTERS]) < LEAST_MISSPELLING:
            if hints[W_WEIGHT] > most:
                most, span[0], span[1] = hints[W_WEIGHT], half.words[i].unit.start, half.words[i].unit.end
    return most >= 0


def rare_words(Lexemes lexemes not None, const int64_t[::1] left not None, const int64_t[::1] right not None):
    cdef int length = min(max(lexemes.embedded.tokens.texts.longest_in(left, right), 1), MOST_MATCHED_WORDS)
    cdef Arena scratch = Arena()
    cdef Matcher work
    measuring_matcher(&work, scratch, lexemes, length)
    cdef int64_t[:, ::1] out = np.empty((left.shape[0] + 1, 5), np.int64)
    cdef Py_ssize_t pair, count = 0
    with nogil:
        for pair in range(left.shape[0]):
            if has_rare_word(&lexemes.items[left[pair]]) and has_rare_word(&lexemes.items[right[pair]]):
                match_words(&work, &lexemes.items[left[pair]], &lexemes.items[right[pair]])
                out[count, 0] = pair
                count += find_rare_word(&work.a, &out[count, 1]) and find_rare_word(&work.b, &out[count, 3])
    return [(out[i, 0], (out[i, 1], out[i, 2]), (out[i, 3], out[i, 4])) for i in range(count)]
