/* A tile of search vectors, arranged once for the many queries that pass over it. It follows dots.h. */

#include <string.h>

/* So many rows stay in the L1 cache. */
#define TILE_ROWS 192
#define PANEL_ROWS 32
/* A panel has four numbers of each of its rows, then the next four, and last the start of each row's sums. */
#define PANEL_BYTES (PANEL_ROWS * (SEARCH_WIDTH + 4))

typedef struct {
    /* It takes `rows`, and any count from the first row on. Its largest product may be that of a later row. */
    Dots multiply;
    const int8_t* rows;
    int8_t room[TILE_ROWS / PANEL_ROWS * PANEL_BYTES + 64];
} Tile;

#if defined(ON_X86)
/* Sixteen numbers of the query with those of eight rows. With fewer in a step, the loop's own work would show. */
WITH_AVX2 static inline __m256i sixteen_products(const int32_t* query, const __m256i* parts) {
    __m256i sum = _mm256_maddubs_epi16(_mm256_set1_epi32(query[0]), parts[0]);
    for (int k = 1; k < 4; k++) sum = _mm256_add_epi16(sum, _mm256_maddubs_epi16(_mm256_set1_epi32(query[k]), parts[4 * k]));
    return sum;
}

/* maddubs takes one unsigned side, so 128 is added to the query. Each row's sums start so as to undo that. */
WITH_AVX2 static int panel_dots(const int8_t* query, const int8_t* panels, int count, int16_t* out) {
    int32_t raised[SEARCH_WIDTH / 4];
    for (int k = 0; k < SEARCH_WIDTH / 32; k++) {
        __m256i part = _mm256_loadu_si256((const __m256i*)query + k);
        _mm256_storeu_si256((__m256i*)raised + k, _mm256_xor_si256(part, _mm256_set1_epi8(-128)));
    }
    __m256i peaks = _mm256_set1_epi16(INT16_MIN);
    for (int i = 0; i < count; i += PANEL_ROWS, panels += PANEL_BYTES) {
        const __m256i* parts = (const __m256i*)panels;
        __m256i a = parts[SEARCH_WIDTH], b = parts[SEARCH_WIDTH + 1];
        __m256i c = parts[SEARCH_WIDTH + 2], d = parts[SEARCH_WIDTH + 3];
        for (int k = 0; k < SEARCH_WIDTH / 4; k += 4, parts += 16) {
            a = _mm256_add_epi16(a, sixteen_products(raised + k, parts));
            b = _mm256_add_epi16(b, sixteen_products(raised + k, parts + 1));
            c = _mm256_add_epi16(c, sixteen_products(raised + k, parts + 2));
            d = _mm256_add_epi16(d, sixteen_products(raised + k, parts + 3));
        }
        __m256i first = _mm256_permute4x64_epi64(_mm256_hadd_epi16(a, b), 0xD8);
        __m256i second = _mm256_permute4x64_epi64(_mm256_hadd_epi16(c, d), 0xD8);
        _mm256_storeu_si256((__m256i*)(out + i), first);
        _mm256_storeu_si256((__m256i*)(out + i + 16), second);
        peaks = _mm256_max_epi16(peaks, _mm256_max_epi16(first, second));
    }
    __m128i half = _mm_max_epi16(_mm256_castsi256_si128(peaks), _mm256_extracti128_si256(peaks, 1));
    /* Flipping all bits but the sign makes the largest the least unsigned value. */
    int flipped = _mm_cvtsi128_si32(_mm_minpos_epu16(_mm_xor_si128(half, _mm_set1_epi16(INT16_MAX))));
    _mm256_zeroupper();
    return (int16_t)(flipped ^ INT16_MAX);
}

/* Takes the first of `count` rows that fit. */
static inline void copy_to_panel(const int8_t* rows, int count, int8_t* panel) {
    if (count < PANEL_ROWS) memset(panel, 0, PANEL_BYTES);
    for (int row = 0; row < PANEL_ROWS && row < count; row++, rows += SEARCH_WIDTH)
        for (int k = 0; k < SEARCH_WIDTH; k += 4) memcpy(panel + k * PANEL_ROWS + 4 * row, rows + k, 4);
}

/* Returns 0 if two numbers of a row are so large that maddubs could saturate. */
WITH_AVX2 static int fill_panels(const int8_t* rows, int count, int8_t* panels) {
    __m256i largest = _mm256_setzero_si256();
    for (int i = 0; i < count; i += PANEL_ROWS, panels += PANEL_BYTES) {
        copy_to_panel(rows + i * SEARCH_WIDTH, count - i, panels);
        __m256i* parts = (__m256i*)panels;
        for (int j = 0; j < 4; j++) {
            __m256i start = _mm256_setzero_si256();
            for (int k = j; k < SEARCH_WIDTH; k += 4) {
                start = _mm256_sub_epi16(start, _mm256_maddubs_epi16(_mm256_set1_epi8(-128), parts[k]));
                __m256i sizes = _mm256_maddubs_epi16(_mm256_abs_epi8(parts[k]), _mm256_set1_epi8(1));
                largest = _mm256_max_epi16(largest, sizes);
            }
            parts[SEARCH_WIDTH + j] = start;
        }
    }
    int is_too_large = _mm256_movemask_epi8(_mm256_cmpgt_epi16(largest, _mm256_set1_epi16(128)));
    _mm256_zeroupper();
    return !is_too_large;
}

/* The sums of one panel's rows. */
typedef struct {
    __m512i low, high;
} PanelSums;

WITH_VNNI static inline PanelSums add_four_numbers(PanelSums sums, int32_t query, const __m512i* parts) {
    sums.low = _mm512_dpbusd_epi32(sums.low, _mm512_set1_epi32(query), parts[0]);
    sums.high = _mm512_dpbusd_epi32(sums.high, _mm512_set1_epi32(query), parts[1]);
    return sums;
}

/* As panel_dots. Four sums run side by side, because each must wait for its last step. */
WITH_VNNI static int vnni_panel_dots(const int8_t* query, const int8_t* panels, int count, int16_t* out) {
    int32_t raised[SEARCH_WIDTH / 4];
    for (int k = 0; k < SEARCH_WIDTH; k += 64) {
        _mm512_storeu_si512(raised + k / 4, _mm512_xor_si512(_mm512_loadu_si512(query + k), _mm512_set1_epi8(-128)));
    }
    const PanelSums zeros = {_mm512_setzero_si512(), _mm512_setzero_si512()};
    __m512i peaks = _mm512_set1_epi32(INT16_MIN);
    for (int i = 0; i < count; i += PANEL_ROWS, panels += PANEL_BYTES) {
        const __m512i* parts = (const __m512i*)panels;
        PanelSums a = {parts[SEARCH_WIDTH / 2], parts[SEARCH_WIDTH / 2 + 1]}, b = zeros, c = zeros, d = zeros;
        UNROLLED for (int k = 0; k < SEARCH_WIDTH / 4; k += 4) {
            a = add_four_numbers(a, raised[k], parts + 2 * k);
            b = add_four_numbers(b, raised[k + 1], parts + 2 * k + 2);
            c = add_four_numbers(c, raised[k + 2], parts + 2 * k + 4);
            d = add_four_numbers(d, raised[k + 3], parts + 2 * k + 6);
        }
        __m512i low = _mm512_add_epi32(_mm512_add_epi32(a.low, b.low), _mm512_add_epi32(c.low, d.low));
        __m512i high = _mm512_add_epi32(_mm512_add_epi32(a.high, b.high), _mm512_add_epi32(c.high, d.high));
        _mm256_storeu_si256((__m256i*)(out + i), _mm512_cvtepi32_epi16(low));
        _mm256_storeu_si256((__m256i*)(out + i + 16), _mm512_cvtepi32_epi16(high));
        peaks = _mm512_max_epi32(peaks, _mm512_max_epi32(low, high));
    }
    int best = _mm512_reduce_max_epi32(peaks);
    _mm256_zeroupper();
    return best;
}

WITH_VNNI static void fill_vnni_panels(const int8_t* rows, int count, int8_t* panels) {
    const __m512i zero = _mm512_setzero_si512();
    for (int i = 0; i < count; i += PANEL_ROWS, panels += PANEL_BYTES) {
        copy_to_panel(rows + i * SEARCH_WIDTH, count - i, panels);
        __m512i* parts = (__m512i*)panels;
        PanelSums excess = {zero, zero};
        for (int k = 0; k < SEARCH_WIDTH / 2; k += 2) excess = add_four_numbers(excess, (int32_t)0x80808080, parts + k);
        parts[SEARCH_WIDTH / 2] = _mm512_sub_epi32(zero, excess.low);
        parts[SEARCH_WIDTH / 2 + 1] = _mm512_sub_epi32(zero, excess.high);
    }
    _mm256_zeroupper();
}
#endif

/* `plain` multiplies the rows as they are, which must outlive the tile. Arranging pays from a few queries on. */
static void arrange_tile(Tile* tile, const int8_t* rows, int count, int64_t queries, Dots plain) {
    tile->multiply = plain;
    tile->rows = rows;
#if defined(ON_X86)
    int8_t* panels = tile->room + (64 - (uintptr_t)tile->room % 64);
    if (queries < 16) return;
    if (plain == vnni_dots) {
        fill_vnni_panels(rows, count, panels);
        tile->multiply = vnni_panel_dots;
        tile->rows = panels;
    } else if (plain == avx2_dots && fill_panels(rows, count, panels)) {
        tile->multiply = panel_dots;
        tile->rows = panels;
    }
#endif
}
