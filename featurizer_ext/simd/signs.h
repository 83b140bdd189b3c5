/* Hamming distances between the signs of search vectors, which are two 64-bit words each. */

#include "bits.h"
#include "cpu.h"

/* Writes the distance from `query` to each of `count` rows. */
typedef void (*SignDistances)(const uint64_t* query, const uint64_t* rows, int64_t count, uint8_t* out);

static void portable_sign_distances(const uint64_t* query, const uint64_t* rows, int64_t count, uint8_t* out) {
    const uint64_t low = query[0], high = query[1];
    for (int64_t i = 0; i < count; i++, rows += 2) out[i] = (uint8_t)(ones_in(rows[0] ^ low) + ones_in(rows[1] ^ high));
}

#if defined(ON_X86)
#define SIGNS_AHEAD 256

/* Every processor with AVX2 has this instruction. */
WITH_TARGET("popcnt") static void popcnt_sign_distances(
    const uint64_t* query, const uint64_t* rows, int64_t count, uint8_t* out) {
    const uint64_t low = query[0], high = query[1];
    int64_t i = 0;
    for (; i + 4 <= count; i += 4, rows += 8) {
        /* The processor's own prefetching stops at the end of each page. */
        if (i + SIGNS_AHEAD < count) prefetch(rows + 2 * SIGNS_AHEAD, 64);
        for (int k = 0; k < 4; k++)
            out[i + k] = (uint8_t)(_mm_popcnt_u64(rows[2 * k] ^ low) + _mm_popcnt_u64(rows[2 * k + 1] ^ high));
    }
    portable_sign_distances(query, rows, count - i, out + i);
}

static SignDistances fastest_sign_distances(void) {
    return instructions >= AVX2 ? popcnt_sign_distances : portable_sign_distances;
}
#else
static SignDistances fastest_sign_distances(void) { return portable_sign_distances; }
#endif

/* The inner sum fits a byte, so compilers take 16 distances at a time. */
static int64_t count_below(const uint8_t* distances, int64_t count, uint8_t bound) {
    int64_t total = 0, i = 0;
    for (; i + 240 <= count; i += 240) {
        uint8_t part = 0;
        for (int k = 0; k < 240; k++) part += distances[i + k] < bound;
        total += part;
    }
    for (; i < count; i++) total += distances[i] < bound;
    return total;
}

/* A bit for each of 64 distances that is below `bound`, the first lowest. */
static inline uint64_t bits_below(const uint8_t* distances, uint8_t bound) {
    uint8_t flags[64];
    for (int k = 0; k < 64; k++) flags[k] = distances[k] < bound;
    return bits_of(flags);
}
