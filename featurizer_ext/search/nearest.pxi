# Exact search among int8 vectors.

cdef extern from "simd/dots.h" nogil:
    enum: WIDTH "SEARCH_WIDTH"
    ctypedef int (*Dots)(const int8_t*, const int8_t*, int, int16_t*) noexcept nogil
    int portable_dots(const int8_t*, const int8_t*, int, int16_t*) noexcept
    Dots fastest_dots(bint wide)
    uint64_t bits_above(const int16_t* dots, int16_t least)
    int first_one(uint64_t bits)

cdef extern from "simd/tiles.h" nogil:
    enum: TILE "TILE_ROWS"
    ctypedef struct Tile:
        Dots multiply
        const int8_t* rows
    void arrange_tile(Tile* tile, const int8_t* rows, int count, int64_t queries, Dots plain)

SEARCH_WIDTH = WIDTH


# A query's neighbours are kept as ranks, highest first. A rank orders by the product, and then by the lower row.

cdef inline int64_t rank_of(int64_t row, int16_t dot) noexcept nogil:
    return dot * (<int64_t>1 << 40) - row


cdef inline int16_t dot_of(int64_t rank) noexcept nogil:
    return (rank + (<int64_t>1 << 39)) >> 40


cdef inline void keep_best(int64_t* ranks, int count, int64_t rank) noexcept nogil:
    """Insert it unless it is there, and drop the last. Branches here could not be predicted, so it has none."""
    cdef int at
    cdef int64_t higher
    cdef bint is_there = False
    for at in range(count):
        is_there |= ranks[at] == rank
    rank = ranks[count - 1] if is_there else rank
    for at in range(count):
        higher = max(ranks[at], rank)
        rank = min(ranks[at], rank)
        ranks[at] = higher


cdef inline uint64_t bits_between(const int16_t* dots, int at, int start, int end, int16_t least) noexcept nogil:
    """Of the 64 products from `at` on, those from `start` to before `end` that are above `least`."""
    cdef uint64_t every = ~<uint64_t>0
    return bits_above(&dots[at], least) & (every << max(start - at, 0)) & (every >> max(at + 64 - end, 0))


cdef object no_ranks(Py_ssize_t queries, int count, int16_t floor):
    return np.full((queries, count), rank_of(-1, floor), np.int64)


cdef tuple rows_and_dots(const int64_t[:, ::1] ranks):
    found_rows = np.empty((ranks.shape[0], ranks.shape[1]), np.int64)
    found_dots = np.empty((ranks.shape[0], ranks.shape[1]), np.int16)
    cdef int64_t[:, ::1] rows = found_rows
    cdef int16_t[:, ::1] dots = found_dots
    cdef Py_ssize_t query, at
    with nogil:
        for query in range(ranks.shape[0]):
            for at in range(ranks.shape[1]):
                dots[query, at] = dot_of(ranks[query, at])
                rows[query, at] = rank_of(0, dots[query, at]) - ranks[query, at]
    return found_rows, found_dots


def nearest(
    const int8_t[:, ::1] queries not None, const int8_t[:, ::1] rows not None,
    const int64_t[::1] starts not None, const int64_t[::1] ends not None,
    const int32_t[::1] labels not None, int32_t label, int count, int16_t floor, bint portable=False,
    bint wide=True,
):
    cdef Py_ssize_t query, base, start, end, at, i, first = rows.shape[0], last = 0
    if queries.shape[1] != WIDTH or rows.shape[1] != WIDTH or labels.shape[0] != rows.shape[0] or count < 1:
        raise ValueError("the vectors, the labels and the count do not fit each other")
    if not queries.shape[0] == starts.shape[0] == ends.shape[0]:
        raise ValueError("each query needs a start and an end")
    for query in range(queries.shape[0]):
        if not 0 <= starts[query] <= ends[query] <= rows.shape[0]:
            raise IndexError(f"query {query} names rows that do not exist")
        first, last = min(first, starts[query]), max(last, ends[query])
    cdef int64_t[:, ::1] ranks = no_ranks(queries.shape[0], count, floor)
    cdef uint64_t bits
    cdef int16_t least
    cdef int16_t[TILE] dots
    cdef Dots plain = portable_dots if portable else fastest_dots(wide)
    cdef Tile tile
    with nogil:
        base = first
        while base < last:
            arrange_tile(&tile, &rows[base, 0], min(last - base, <Py_ssize_t>TILE), queries.shape[0], plain)
            for query in range(queries.shape[0]):
                start, end = max(starts[query] - base, 0), min(ends[query] - base, <Py_ssize_t>TILE)
                least = dot_of(ranks[query, count - 1])
                if start >= end or tile.multiply(&queries[query, 0], tile.rows, end, dots) <= least:
                    continue
                for at in range(start - start % 64, end, 64):
                    bits = bits_between(dots, at, start, end, dot_of(ranks[query, count - 1]))
                    while bits:
                        i = at + first_one(bits)
                        bits &= bits - 1
                        if dots[i] > dot_of(ranks[query, count - 1]) and labels[base + i] == label:
                            keep_best(&ranks[query, 0], count, rank_of(base + i, dots[i]))
            base += TILE
    return rows_and_dots(ranks)
