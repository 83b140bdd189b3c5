/* A dense layer with a ReLU, and pooling. The vector paths fuse each product with its sum, so their last bits
   differ from the portable path's. On each, a row's result does not depend on the other rows. */

#include "cpu.h"

/* A layer's outputs come in blocks of this many. */
#define LAYER_BLOCK 32
/* Its rows are taken this many at a time. */
#define LAYER_ROWS 4

/* `weights` is [inputs + 1, outputs]. Its last row holds the biases. */
typedef struct {
    const float* weights;
    int inputs;
    int outputs;
} Layer;

static void portable_block(Layer layer, const float* in, const float* start, float* out) {
    const float* weights = layer.weights;
    float sums[LAYER_BLOCK];
    for (int k = 0; k < LAYER_BLOCK; k++) sums[k] = start[k];
    for (int i = 0; i < layer.inputs; i++, weights += layer.outputs) {
        for (int k = 0; k < LAYER_BLOCK; k++) sums[k] += in[i] * weights[k];
    }
    for (int k = 0; k < LAYER_BLOCK; k++) out[k] = sums[k] > 0 ? sums[k] : 0;
}

#if defined(ON_X86)
#define WITH_FMA WITH_TARGET("avx2,fma")

/* One block of outputs. GCC would keep an array of these on the stack, at twice the time. */
typedef struct {
    __m256 a, b, c, d;
} Block;

/* Unlike a plain load, this one is not repeated for each of its uses. */
WITH_FMA static inline __m256 load_once(const float* values) {
    return _mm256_castsi256_ps(_mm256_lddqu_si256((const __m256i*)values));
}

WITH_FMA static inline Block load_block(const float* values) {
    Block block = {load_once(values), load_once(values + 8), load_once(values + 16), load_once(values + 24)};
    return block;
}

WITH_FMA static inline void add_products(Block* sums, const Block* weights, float input) {
    __m256 x = _mm256_set1_ps(input);
    sums->a = _mm256_fmadd_ps(x, weights->a, sums->a);
    sums->b = _mm256_fmadd_ps(x, weights->b, sums->b);
    sums->c = _mm256_fmadd_ps(x, weights->c, sums->c);
    sums->d = _mm256_fmadd_ps(x, weights->d, sums->d);
}

WITH_FMA static inline void store_relu(float* out, const Block* sums) {
    _mm256_storeu_ps(out, _mm256_max_ps(sums->a, _mm256_setzero_ps()));
    _mm256_storeu_ps(out + 8, _mm256_max_ps(sums->b, _mm256_setzero_ps()));
    _mm256_storeu_ps(out + 16, _mm256_max_ps(sums->c, _mm256_setzero_ps()));
    _mm256_storeu_ps(out + 24, _mm256_max_ps(sums->d, _mm256_setzero_ps()));
}

/* Two rows share each load of a weight. They may be the same row. */
WITH_FMA static void avx2_blocks(Layer layer, const float* const* in, const float* const* starts, float* const* out) {
    Block first = load_block(starts[0]), second = load_block(starts[1]);
    for (int i = 0; i < layer.inputs; i++, layer.weights += layer.outputs) {
        Block weights = load_block(layer.weights);
        add_products(&first, &weights, in[0][i]);
        add_products(&second, &weights, in[1][i]);
    }
    store_relu(out[0], &first);
    store_relu(out[1], &second);
    _mm256_zeroupper();
}

typedef struct {
    __m512 low, high;
} WideBlock;

WITH_VNNI static inline WideBlock load_wide(const float* values) {
    WideBlock block = {_mm512_loadu_ps(values), _mm512_loadu_ps(values + 16)};
    return block;
}

WITH_VNNI static inline void add_wide_products(WideBlock* sums, const WideBlock* weights, float input) {
    sums->low = _mm512_fmadd_ps(_mm512_set1_ps(input), weights->low, sums->low);
    sums->high = _mm512_fmadd_ps(_mm512_set1_ps(input), weights->high, sums->high);
}

WITH_VNNI static inline void store_wide_relu(float* out, const WideBlock* sums) {
    _mm512_storeu_ps(out, _mm512_max_ps(sums->low, _mm512_setzero_ps()));
    _mm512_storeu_ps(out + 16, _mm512_max_ps(sums->high, _mm512_setzero_ps()));
}

/* As avx2_blocks, to the last bit, for four rows. */
WITH_VNNI static void wide_blocks(Layer layer, const float* const* in, const float* const* starts, float* const* out) {
    WideBlock a = load_wide(starts[0]), b = load_wide(starts[1]), c = load_wide(starts[2]), d = load_wide(starts[3]);
    for (int i = 0; i < layer.inputs; i++, layer.weights += layer.outputs) {
        WideBlock weights = load_wide(layer.weights);
        add_wide_products(&a, &weights, in[0][i]);
        add_wide_products(&b, &weights, in[1][i]);
        add_wide_products(&c, &weights, in[2][i]);
        add_wide_products(&d, &weights, in[3][i]);
    }
    store_wide_relu(out[0], &a);
    store_wide_relu(out[1], &b);
    store_wide_relu(out[2], &c);
    store_wide_relu(out[3], &d);
    _mm256_zeroupper();
}

WITH_AVX2 static void avx2_pool(const float* states, int rows, float* peaks, float* sums) {
    for (int k = 0; k < LAYER_BLOCK; k += 8) {
        __m256 peak = _mm256_setzero_ps(), sum = _mm256_setzero_ps();
        for (int row = 0; row < rows; row++) {
            __m256 state = _mm256_loadu_ps(states + row * LAYER_BLOCK + k);
            peak = _mm256_max_ps(peak, state);
            sum = _mm256_add_ps(sum, state);
        }
        _mm256_storeu_ps(peaks + k, peak);
        _mm256_storeu_ps(sums + k, sum);
    }
    _mm256_zeroupper();
}
#endif

/* One block of outputs for `count` rows. Copies of the last make them up to LAYER_ROWS. */
static inline void apply_block(
    Layer layer, const float* const* in, const float* const* starts, float* const* out, int count, int portable) {
#if defined(ON_X86)
    if (instructions == AVX512_VNNI && !portable) {
        wide_blocks(layer, in, starts, out);
        return;
    }
    if (instructions == AVX2 && !portable) {
        for (int at = 0; at < count; at += 2) avx2_blocks(layer, in + at, starts + at, out + at);
        return;
    }
#endif
    for (int at = 0; at < count; at++) portable_block(layer, in[at], starts[at], out[at]);
}

/* The rows of `in` are `step` floats apart, so they may overlap. With `starts`, each has biases of its own. */
static void apply_layer(
    Layer layer, const float* in, int step, const float* const* starts, int rows, float* out, int portable) {
    const float* biases = layer.weights + layer.inputs * layer.outputs;
    for (int block = 0; block < layer.outputs; block += LAYER_BLOCK, layer.weights += LAYER_BLOCK) {
        for (int first = 0; first < rows; first += LAYER_ROWS) {
            const float *each_in[LAYER_ROWS], *each_start[LAYER_ROWS];
            float* each_out[LAYER_ROWS];
            int count = rows - first < LAYER_ROWS ? rows - first : LAYER_ROWS;
            for (int at = 0; at < LAYER_ROWS; at++) {
                int row = first + (at < count ? at : count - 1);
                each_in[at] = in + row * step;
                each_start[at] = (starts ? starts[row] : biases) + block;
                each_out[at] = out + row * layer.outputs + block;
            }
            apply_block(layer, each_in, each_start, each_out, count, portable);
        }
    }
}

/* The highest and the sum of `states`, which is [rows, LAYER_BLOCK] and has nothing below 0. */
static void pool_states(const float* states, int rows, float* peaks, float* sums, int portable) {
#if defined(ON_X86)
    if (instructions >= AVX2 && !portable) {
        avx2_pool(states, rows, peaks, sums);
        return;
    }
#endif
    for (int k = 0; k < LAYER_BLOCK; k++) peaks[k] = sums[k] = 0;
    for (int row = 0; row < rows; row++, states += LAYER_BLOCK) {
        for (int k = 0; k < LAYER_BLOCK; k++) {
            peaks[k] = states[k] > peaks[k] ? states[k] : peaks[k];
            sums[k] += states[k];
        }
    }
}
