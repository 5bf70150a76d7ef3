// Makes instructions, folding constants and identities and reusing an equal pure instruction of the same block.
// It works on generic and on legal form, and never makes an illegal instruction out of a legal one.
#pragma once

#include "ir/ir.h"

typedef struct ValueTable ValueTable;

typedef struct Builder {
    Function *function;
    Block *block;
    Inst *before; // NULL appends to the block
    Loc loc;      // given to what is made
    ValueTable *values;
    // Also reuses instructions of dominating blocks. It needs a current CFG analysis.
    bool uses_dominators;
    // Also reuses an instruction by taking away flags that it has and the new one lacks. That is wrong while known
    // bits that rest on flags are cached.
    bool drops_flags;
} Builder;

// Its tables live in the function's scratch arena.
Builder builder_new(Function *function);
// Spares a new builder the growing of its table, for a walk over so many instructions.
void builder_expect(Builder *builder, uint32_t count);
// Moving to another place forgets the instructions made so far, since they may not dominate it.
void builder_at_end(Builder *builder, Block *block);
void builder_before(Builder *builder, Inst *position);
// Moves without forgetting. `position` comes after all that the builder has met in its block.
static inline void builder_advance(Builder *builder, Inst *position) {
    builder->block = position->block;
    builder->before = position;
    builder->loc = position->loc;
}

// Returns an earlier equal of `inst`, which lies at the builder's place, or else remembers `inst` and returns it.
Inst *builder_number(Builder *builder, Inst *inst);

// `imm` is the whole payload. An instruction with effects is always made anew.
Inst *build(Builder *builder, Op op, Type type, uint32_t flags, uint64_t imm, Inst *const *args,
            uint32_t arg_count);

Inst *build_unary(Builder *builder, Op op, Type type, Inst *a);
Inst *build_binary(Builder *builder, Op op, Type type, Inst *a, Inst *b);
Inst *build_ternary(Builder *builder, Op op, Type type, Inst *a, Inst *b, Inst *c);
// The second argument is a constant of the same type.
Inst *build_with_const(Builder *builder, Op op, Type type, Inst *a, uint64_t bits);
// ICMP or FCMP, by the predicate, on arguments read as `type`.
Inst *build_compare(Builder *builder, Predicate predicate, Type type, Inst *a, Inst *b);
Inst *build_convert(Builder *builder, Op op, Type to, Type from, Inst *a);
Inst *build_select(Builder *builder, Type type, Inst *condition, Inst *if_true, Inst *if_false);
