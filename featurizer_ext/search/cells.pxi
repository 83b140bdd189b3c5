# Exact search within the cells that each query visits. It goes by cell, so that a tile serves all its visitors.

cdef enum:
    # The members and the visitors of a cell lie all over memory, so each is asked for this far ahead.
    ROWS_AHEAD = 12
    VISITS_AHEAD = 2


cdef inline int count_before(const int32_t* rows, int count, int64_t row) noexcept nogil:
    """Of rows in rising order."""
    cdef int half, start = 0
    if rows[count - 1] < row:
        return count
    if rows[0] >= row:
        return 0
    while count > 1:
        half = count // 2
        start += half * (rows[start + half] < row)
        count -= half
    return start + 1


cdef class Filing:
    cdef int64_t[::1] starts
    cdef int32_t[::1] rows
    cdef Py_ssize_t count

    def __cinit__(self, const int32_t[:, ::1] cells not None):
        cdef Py_ssize_t row, at
        cdef int32_t cell, last = -1
        if cells.shape[0] >= 1 << 31:
            raise ValueError("there are too many rows to file")
        with nogil:
            for row in range(cells.shape[0]):
                for at in range(cells.shape[1]):
                    last = max(last, cells[row, at])
        self.count = cells.shape[0]
        # A cell is counted two places on, so that filling it moves the next cell's start into place.
        self.starts = np.zeros(last + 3, np.int64)
        self.rows = np.empty(cells.shape[0] * cells.shape[1] + 1, np.int32)
        with nogil:
            for row in range(cells.shape[0]):
                for at in range(cells.shape[1]):
                    if cells[row, at] >= 0:
                        self.starts[cells[row, at] + 2] += 1
            for cell in range(last + 1):
                self.starts[cell + 2] += self.starts[cell + 1]
            for row in range(cells.shape[0]):
                for at in range(cells.shape[1]):
                    cell = cells[row, at]
                    if cell >= 0:
                        self.rows[self.starts[cell + 1]] = row
                        self.starts[cell + 1] += 1


def nearest_in_cells(
    const int8_t[:, ::1] queries not None, Filing visitors not None, const int8_t[:, ::1] rows not None,
    Filing members not None, const int64_t[::1] starts not None, const int64_t[::1] ends not None, int count,
    int16_t floor,
):
    if queries.shape[1] != WIDTH or rows.shape[1] != WIDTH or members.count != rows.shape[0] or count < 1:
        raise ValueError("the vectors, their cells and the count do not fit each other")
    if not queries.shape[0] == visitors.count == starts.shape[0] == ends.shape[0]:
        raise ValueError("each query needs its cells, a start and an end")
    cdef int64_t[:, ::1] ranks = no_ranks(queries.shape[0], count, floor)
    cdef uint64_t bits
    cdef int16_t least
    cdef int8_t[TILE * WIDTH] gathered
    cdef int16_t[TILE] dots
    cdef Tile tile
    cdef Dots plain = fastest_dots(True)
    cdef const int32_t* names
    cdef Py_ssize_t cell, visit, query
    cdef int64_t place, latest
    cdef int at, i, size, first, last
    with nogil:
        for cell in range(min(visitors.starts.shape[0], members.starts.shape[0]) - 2):
            latest = 0
            for visit in range(visitors.starts[cell], visitors.starts[cell + 1]):
                latest = max(latest, ends[visitors.rows[visit]])
            place = members.starts[cell]
            while place < members.starts[cell + 1] and members.rows[place] < latest:
                names = &members.rows[place]
                size = count_before(names, min(members.starts[cell + 1] - place, <int64_t>TILE), latest)
                place += size
                for i in range(size):
                    prefetch(&rows[names[min(i + ROWS_AHEAD, size - 1)], 0], WIDTH)
                    memcpy(&gathered[i * WIDTH], &rows[names[i], 0], WIDTH)
                arrange_tile(&tile, gathered, size, visitors.starts[cell + 1] - visitors.starts[cell], plain)
                for visit in range(visitors.starts[cell], visitors.starts[cell + 1]):
                    query = visitors.rows[min(visit + VISITS_AHEAD, visitors.starts[cell + 1] - 1)]
                    prefetch(&queries[query, 0], WIDTH)
                    prefetch(&ranks[query, count - 1], 1)
                    prefetch(&starts[query], 1)
                    prefetch(&ends[query], 1)
                    query = visitors.rows[visit]
                    first, last = count_before(names, size, starts[query]), count_before(names, size, ends[query])
                    # An equal product may be that of a lower row.
                    least = max(dot_of(ranks[query, count - 1]) - 1, floor)
                    if first >= last or tile.multiply(&queries[query, 0], tile.rows, last, dots) <= least:
                        continue
                    for at in range(first - first % 64, last, 64):
                        bits = bits_between(dots, at, first, last, least)
                        while bits:
                            i = at + first_one(bits)
                            bits &= bits - 1
                            if dots[i] >= dot_of(ranks[query, count - 1]):
                                keep_best(&ranks[query, 0], count, rank_of(names[i], dots[i]))
                        least = max(dot_of(ranks[query, count - 1]) - 1, floor)
    return rows_and_dots(ranks)


def sums_by_cell(const int8_t[:, ::1] vectors not None, const int64_t[::1] cells not None, Py_ssize_t count):
    if vectors.shape[1] != WIDTH or vectors.shape[0] != cells.shape[0] or vectors.shape[0] >= 1 << 24:
        raise ValueError("the vectors and their cells do not fit each other")
    check_pairs(cells, cells, count)
    result = np.zeros((count, WIDTH), np.int32)
    cdef int32_t[:, ::1] sums = result
    cdef Py_ssize_t row, k
    with nogil:
        for row in range(cells.shape[0]):
            for k in range(WIDTH):
                sums[cells[row], k] += vectors[row, k]
    return result
