"""Feature kernels. `kernels.pyi` documents them; the parts are included because cimport fails under package-dir.

Every public function checks its arguments, allocates, and then releases the GIL once for the whole batch.
The `noexcept nogil` functions below them cannot fail.
"""

from cpython.unicode cimport PyUnicode_AsUCS4, PyUnicode_GET_LENGTH
from libc.math cimport expf, log1pf, log2f, logf, sqrt, sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy, memset

import numpy as np

include "storage.pxi"
include "words.pxi"
include "texts.pxi"
include "overlap.pxi"
include "sequence.pxi"
include "contrast.pxi"
include "spelling.pxi"
include "tokens.pxi"
include "vectors.pxi"
include "alignment.pxi"
include "bags.pxi"
include "nearest.pxi"
include "sketches.pxi"
include "lexemes.pxi"
include "matching.pxi"
include "matched.pxi"
include "gate.pxi"
include "plain.pxi"
