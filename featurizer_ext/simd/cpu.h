/* Which vector instructions the compiler can write, and which of them this processor has.

   The kernels are compiled for the baseline: SSE2 where ON_X86 is defined, and NEON where ON_ARM is. A function
   that uses more is marked WITH_AVX2, WITH_VNNI or WITH_DOT, and is called only if `instructions` allows. */

#ifndef PARACADE_CPU_H
#define PARACADE_CPU_H

#include <stdint.h>

/* On each architecture, a later one includes the earlier. */
typedef enum { PORTABLE, AVX2, AVX512_VNNI, NEON, NEON_DOT } Instructions;

/* MSVC takes any intrinsic in any function. */
#if defined(__GNUC__) || defined(__clang__)
#define WITH_TARGET(features) __attribute__((target(features)))
#else
#define WITH_TARGET(features)
#endif

/* Before a loop of up to eight steps. In a loop, GCC copies each of dpbusd's sums at every step. */
#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define UNROLLED
#endif

/* ARM64EC also defines _M_X64, but has no AVX. */
#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define ON_X86
#define WITH_AVX2 WITH_TARGET("avx2")
#define WITH_VNNI WITH_TARGET("avx512bw,avx512vnni")
#include <immintrin.h>

/* MSVC may follow AVX with the older encoding of SSE, which is slow unless the registers' upper halves are
   clear. So a marked function that others call ends with _mm256_zeroupper. */
#ifdef _MSC_VER
#include <intrin.h>

static void read_cpuid(int leaf, int* registers) { __cpuidex(registers, leaf, 0); }
#else
#include <cpuid.h>

static void read_cpuid(int leaf, int* registers) {
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}
#endif

static inline int has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

/* An instruction is of use only if the system also saves its registers, which XCR0 tells. */
WITH_TARGET("xsave") static Instructions find_instructions(void) {
    const uint64_t fma_osxsave_and_avx = 1 << 12 | 1 << 27 | 1 << 28, avx2 = 1 << 5;
    const uint64_t avx512_f_and_bw = 1 << 16 | 1 << 30, vnni = 1 << 11;
    const uint64_t ymm_state = 0x06, zmm_state = 0xE0;
    int highest[4], basic[4], extended[4];  /* EAX, EBX, ECX and EDX of the leaves 0, 1 and 7. */
    read_cpuid(0, highest);
    read_cpuid(1, basic);
    if (highest[0] < 7 || !has_all(basic[2], fma_osxsave_and_avx)) return PORTABLE;
    read_cpuid(7, extended);
    uint64_t saved = _xgetbv(0);
    if (!has_all(saved, ymm_state) || !has_all(extended[1], avx2)) return PORTABLE;
    int has_vnni = has_all(extended[1], avx512_f_and_bw) && has_all(extended[2], vnni);
    return has_vnni && has_all(saved, zmm_state) ? AVX512_VNNI : AVX2;
}

#elif defined(__aarch64__) || defined(_M_ARM64)
#define ON_ARM
#include <arm_neon.h>

#if defined(__ARM_FEATURE_DOTPROD)
/* The baseline has it, as on every Mac. */
#define WITH_DOT
static Instructions find_instructions(void) { return NEON_DOT; }

/* Before 16, Clang declares the intrinsic only if the baseline has it. */
#elif defined(__linux__) && (__clang_major__ >= 16 || __GNUC__ >= 8)
#include <sys/auxv.h>
#ifdef __clang__
#define WITH_DOT WITH_TARGET("dotprod")
#else
#define WITH_DOT WITH_TARGET("arch=armv8.2-a+dotprod")
#endif
/* HWCAP_ASIMDDP, which older C libraries do not name. */
static Instructions find_instructions(void) { return getauxval(AT_HWCAP) & (1 << 20) ? NEON_DOT : NEON; }

#else
static Instructions find_instructions(void) { return NEON; }
#endif

#else
static Instructions find_instructions(void) { return PORTABLE; }
#endif

/* Asks for memory that will soon be read. The tables are far larger than the nearest caches. */
static inline void prefetch(const void* start, int bytes) {
    for (int at = 0; at < bytes; at += 64) {
#if defined(ON_X86)
        _mm_prefetch((const char*)start + at, _MM_HINT_T0);
#elif defined(__GNUC__)
        __builtin_prefetch((const char*)start + at);
#endif
    }
}

static Instructions instructions = PORTABLE;

/* Called once, as the module loads, because CPUID is slow in a virtual machine. Returns the choice's name. */
static const char* choose_instructions(void) {
    static const char* const names[] = {"portable", "avx2", "avx512-vnni", "neon", "neon-dot"};
    instructions = find_instructions();
    return names[instructions];
}

#endif
