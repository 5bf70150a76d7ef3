// Image and ray instructions.
#pragma once

#include "isa/image.h"
#include "sim/access.h"

typedef enum ImageVerb {
    VERB_LOAD,
    VERB_LOAD_SAMPLES,
    VERB_STORE,
    VERB_ATOMIC,
    VERB_SIZE,
    VERB_INTERSECT,
    // With a sampler.
    VERB_SAMPLE,
    VERB_GATHER,
    VERB_LOD
} ImageVerb;

// The further words of a mnemonic.
enum ImageWords {
    WITH_OFFSETS = 1 << 0,
    WITH_BIAS = 1 << 1,
    WITH_REFERENCE = 1 << 2,
    WITH_SLOPES = 1 << 3,
    WITH_HALF_SLOPES = 1 << 4,
    WITH_LEVEL = 1 << 5,
    WITH_CLAMP = 1 << 6,
    AT_LEVEL_ZERO = 1 << 7,
    AS_RAW_BITS = 1 << 8,
    AS_SIGNED = 1 << 9,
    WITH_WIDE_POINTER = 1 << 10,
    WITH_TWO_NODES = 1 << 11,
    WITH_EIGHT_CHILDREN = 1 << 12,
};

// What a mnemonic says. The simulator reads it for itself, so that a mistake in the compiler's table shows.
typedef struct ImageAccess {
    Access access; // first, as for all vector memory instructions; of use for an atomic
    ImageVerb verb;
    unsigned words; // ImageWords
} ImageAccess;

static inline bool is_image_step(const Step *step) {
    return opcode_info[step->inst.opcode].format == FORMAT_MIMG;
}

// gfx12's instructions that may enter an instance write its origin and direction over their third and fourth
// operands.
static inline bool rewrites_ray(const Step *step) {
    return ((const ImageAccess *)step->semantics.row)->words & (WITH_TWO_NODES | WITH_EIGHT_CHILDREN);
}

// The kind of operation that the instruction's result counts as.
static inline Counter image_counter(const Step *step) {
    const ImageVerb verb = ((const ImageAccess *)step->semantics.row)->verb;
    return verb == VERB_INTERSECT                             ? COUNTER_BVH
           : verb >= VERB_SAMPLE || verb == VERB_LOAD_SAMPLES ? COUNTER_SAMPLE
                                                              : COUNTER_LOAD;
}

// The VGPRs of an instruction's address, in order. Returns their number. Before gfx10 the encoding does not give
// it, and the result is the least that it can be.
enum { MOST_ADDRESS_DWORDS = 16 };
unsigned image_address_registers(const Machine *machine, const Step *step, Reg registers[MOST_ADDRESS_DWORDS]);

Handler run_image, run_intersection;
