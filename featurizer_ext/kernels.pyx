"""Feature kernels. `kernels.pyi` documents them; the parts are included because cimport fails under package-dir.

Every public function checks its arguments, allocates, and then releases the GIL once for the whole batch.
The `noexcept nogil` functions below them cannot fail.
"""

from cpython.unicode cimport PyUnicode_AsUCS4, PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.math cimport expf, fabsf, log1pf, log2f, logf, sqrt, sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy, memset

import numpy as np

cdef extern from "simd/cpu.h":
    const char* choose_instructions()
    void prefetch(const void* start, int bytes) nogil

INSTRUCTIONS = choose_instructions().decode("ascii")

include "storage.pxi"
include "text/strings.pxi"
include "text/words.pxi"
include "text/texts.pxi"
include "pairs/overlap.pxi"
include "pairs/sequence.pxi"
include "pairs/contrast.pxi"
include "text/spelling.pxi"
include "text/tokens.pxi"
include "text/vectors.pxi"
include "pairs/alignment.pxi"
include "pairs/bags.pxi"
include "search/nearest.pxi"
include "search/cells.pxi"
include "search/shortlist.pxi"
include "search/screen.pxi"
include "search/joining.pxi"
include "search/sketches.pxi"
include "text/lexemes.pxi"
include "pairs/matching.pxi"
include "pairs/matched.pxi"
include "pairs/gate.pxi"
include "pairs/word_gate.pxi"
include "text/plain.pxi"
include "text/disguises.pxi"
include "text/forms.pxi"
include "text/profile.pxi"
include "pairs/measures.pxi"
include "pairs/unmatched.pxi"
include "search/fragments.pxi"
