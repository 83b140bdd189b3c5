# Many normalised texts at once, with no Python object for any of them.


cdef class Forms:
    cdef Arena arena
    cdef uint32_t* chars
    cdef Py_ssize_t* starts  # Into `chars`, with the end of the last.
    cdef Py_ssize_t count
    cdef readonly object positions

    def __len__(self):
        return self.count

    def __getitem__(self, Py_ssize_t at):
        if not 0 <= at < self.count:
            raise IndexError(f"there is no form {at}")
        return self.string(at)

    def in_order(self):
        cdef Py_ssize_t i, at
        cdef const int64_t[::1] positions = self.positions
        cdef list strings = [self.string(at) for at in range(self.count)]
        return ["" if positions[i] < 0 else strings[positions[i]] for i in range(positions.shape[0])]

    cdef int make_room(self, Py_ssize_t texts, Py_ssize_t characters) except -1:
        self.arena = Arena()
        self.chars = <uint32_t*>self.arena.take(characters, sizeof(uint32_t))
        self.starts = <Py_ssize_t*>self.arena.take(texts + 1, sizeof(Py_ssize_t))
        self.starts[0] = 0
        self.positions = np.empty(texts, np.int64)
        return 0

    cdef inline object string(self, Py_ssize_t at):
        return from_code_points(sizeof(uint32_t), self.chars + self.starts[at], self.length(at))

    cdef inline Py_ssize_t length(self, Py_ssize_t at) noexcept nogil:
        return self.starts[at + 1] - self.starts[at]

    cdef inline uint32_t* newest(self) noexcept nogil:
        """Where the next form is written."""
        return self.chars + self.starts[self.count]

    cdef inline Py_ssize_t keep_newest(self, Py_ssize_t size) noexcept nogil:
        self.starts[self.count + 1] = self.starts[self.count] + size
        self.count += 1
        return self.count - 1


cdef class PlainForms(Forms):
    def __cinit__(self, list texts not None, bint drops_mentions):
        # The copy keeps the strings alive, whatever another thread does to the list.
        cdef tuple held = tuple(texts)
        cdef Py_ssize_t i, room = 0, total = len(held)
        cdef Arena scratch = Arena()
        cdef Raw* raw = <Raw*>scratch.take(total, sizeof(Raw))
        for i in range(total):
            raw[i] = raw_of(held[i])
            room += min(raw[i].length, LONGEST_PLAIN) * (1 if is_ascii(item_of(<void*>held, i)) else MOST_GROWTH)
        self.make_room(total, room)
        cdef int64_t[::1] positions = self.positions
        cdef Map seen
        map_create(&seen, scratch, total)
        cdef int size
        with nogil:
            for i in range(total):
                size = write_plain(raw[i], drops_mentions, self.newest())
                positions[i] = NOT_PLAIN if size == NOT_PLAIN else self.place_newest(size, &seen)

    cdef Py_ssize_t place_newest(self, int size, Map* seen) noexcept nogil:
        """The position of the form that was just written, which is kept unless it repeats one."""
        cdef const uint32_t* form = self.newest()
        cdef uint64_t state = mix(size, form[size - 1]) if size else 0
        cdef int i
        for i in range(0, size - 1, 2):
            state = mix(state, edge_key(form[i], form[i + 1]))
        cdef Py_ssize_t first = map_add(seen, state, self.count)
        if first < self.count and self.length(first) == size:
            if memcmp(self.chars + self.starts[first], form, size * sizeof(uint32_t)) == 0:
                return first
        return self.keep_newest(size)


cdef class ChosenForms(Forms):
    def __cinit__(self, tuple texts not None, const int64_t[::1] rows not None):
        check_rows(texts, rows)
        cdef Py_ssize_t i, room = 0
        with nogil:
            for i in range(rows.shape[0]):
                room += raw_at(texts, rows[i]).length
        self.make_room(rows.shape[0], room)
        cdef int64_t[::1] positions = self.positions
        cdef Arena scratch = Arena()
        cdef Map seen
        map_create(&seen, scratch, rows.shape[0])
        with nogil:
            for i in range(rows.shape[0]):
                positions[i] = map_add(&seen, rows[i], self.count)
                if positions[i] == self.count:
                    self.append(raw_at(texts, rows[i]))

    cdef inline void append(self, Raw text) noexcept nogil:
        cdef uint32_t* form = self.newest()
        cdef Py_ssize_t at
        for at in range(text.length):
            form[at] = char_at(text, at)
        self.keep_newest(text.length)
