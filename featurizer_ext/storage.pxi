# Memory that frees itself, hashing, and a hash map that empties in constant time.

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 32)


cdef class Arena:
    """Owns C arrays, and frees them when it is collected."""

    cdef void* blocks[16]
    cdef int used

    cdef void* take(self, Py_ssize_t count, size_t size) except NULL:
        cdef void* block = malloc((count + 1) * size) if self.used < 16 else NULL
        if block == NULL:
            raise MemoryError()
        self.blocks[self.used] = block
        self.used += 1
        return block

    def __dealloc__(self):
        for i in range(self.used):
            free(self.blocks[i])


def aligned(array):
    if array.ctypes.data % 64 == 0 and array.flags.c_contiguous:
        return array
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


cdef struct Slot:
    uint64_t key
    uint32_t era  # The slot is empty unless this is the map's era.
    int32_t value


cdef struct Map:
    Slot* slots
    uint64_t mask
    int shift
    uint32_t era


cdef inline int bits_for(Py_ssize_t keys) noexcept nogil:
    # A small map is kept sparse, because a collision costs a mispredicted branch.
    cdef Py_ssize_t slots = keys * (8 if keys < 256 else 2)
    cdef int bits = 4
    while (<Py_ssize_t>1 << bits) < slots:
        bits += 1
    return bits


cdef int map_create(Map* map, Arena arena, Py_ssize_t most_keys) except -1:
    cdef Py_ssize_t slots = <Py_ssize_t>1 << max(bits_for(most_keys), bits_for(min(most_keys, 255)))
    map.slots = <Slot*>arena.take(slots, sizeof(Slot))
    memset(map.slots, 0, slots * sizeof(Slot))
    map.era = 0
    map_clear(map, most_keys)
    return 0


cdef inline void map_clear(Map* map, Py_ssize_t keys) noexcept nogil:
    """Empty the map, for at most `keys` keys, which is at most what it was created for."""
    cdef int bits = bits_for(keys)
    map.mask = (<uint64_t>1 << bits) - 1
    map.shift = 64 - bits
    map.era += 1


cdef inline Slot* map_home(const Map* map, uint64_t key) noexcept nogil:
    """Where the search for a key begins."""
    return &map.slots[(key * GOLDEN) >> map.shift]


cdef inline Slot* map_slot(const Map* map, uint64_t key) noexcept nogil:
    cdef uint64_t at = map_home(map, key) - map.slots
    while map.slots[at].era == map.era and map.slots[at].key != key:
        at = (at + 1) & map.mask
    return &map.slots[at]


cdef inline int32_t map_get(const Map* map, uint64_t key) noexcept nogil:
    """The key's value, or -1."""
    cdef Slot* slot = map_slot(map, key)
    return slot.value if slot.era == map.era else -1


cdef inline int32_t map_add(Map* map, uint64_t key, int32_t value) noexcept nogil:
    """Give a new key this value. Returns the value that the key has now."""
    cdef Slot* slot = map_slot(map, key)
    if slot.era != map.era:
        slot.key, slot.era, slot.value = key, map.era, value
    return slot.value


cdef inline uint64_t edge_key(int32_t node, uint32_t symbol) noexcept nogil:
    return (<uint64_t>node << 32) | symbol


cdef inline float ratio(float part, float whole) noexcept nogil:
    return part / whole if whole > 0 else 0
