// What remains of a function once it is encoded, and what it needs together with its callees.
#pragma once

#include "emit/emit.h"

// A P_SYMBOL_ADDRESS: two literals that are added to the program counter, or `low` alone as a constant.
typedef struct SymbolUse {
    uint32_t base, low, high; // byte offsets: of what s_getpc_b64 gives, and of each literal
    SymbolAddress kind;
    const Symbol *symbol;
} SymbolUse;

// The code from `word` up to the next row comes from this position.
typedef struct LineRow {
    uint32_t word;
    SourcePosition position;
} LineRow;

typedef struct Kernel Kernel;

// What the functions leave lies all over memory, and in the caches of the threads that compiled them. One thread
// gathers it while the others wait, so its loops fetch this many symbols ahead.
enum { SYMBOLS_AHEAD = 12 };

struct FunctionCode {
    const uint32_t *words;
    uint32_t word_count;
    VEC(SymbolUse) uses;
    VEC(const Symbol *) callees;
    VEC(LineRow) lines;    // by ascending word, from zero; or none
    U32Vec image_controls; // of each image instruction in order, since not every encoding holds the dimension
    bool has_indirect_call;
    Resources resources;
    const Kernel *kernel; // NULL unless it is a kernel without calls, which the rest of the module does not affect
};

// For each defined function, by symbol id: its resources with those of all that it may call. `frame_size` is the
// deepest stack that is known, and the spill counts stay the function's own.
Resources *resolve_resources(const Module *module, const Target *target, const FunctionCode *const *codes,
                             Arena *arena);
