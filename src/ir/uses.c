// Walks over all the uses in a function.
#include "ir/ir.h"

void ir_apply_replacements(Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTS (inst, block) ir_resolve_args(inst);
}

uint32_t *ir_count_uses(const Function *function) {
    uint32_t *counts = NEW_ARRAY(function->scratch, uint32_t, function->inst_count + 1);
    FOR_BLOCKS (block, function)
        FOR_INSTS (inst, block)
            for (uint32_t i = 0; i < inst->arg_count; i++) counts[inst->args[i]->id]++;
    return counts;
}

Users ir_find_users(const Function *function) {
    // Each entry first becomes the end of its range, and filling from there brings it down to the start.
    uint32_t *start = ir_count_uses(function);
    for (uint32_t id = 1; id <= function->inst_count; id++) start[id] += start[id - 1];
    Inst **items = NEW_UNINITIALIZED(function->scratch, Inst *, start[function->inst_count]);
    FOR_BLOCKS_BACKWARDS (block, function)
        for (Inst *inst = block->last; inst; inst = ir_prev(inst))
            for (uint32_t i = 0; i < inst->arg_count; i++) items[--start[inst->args[i]->id]] = inst;
    return (Users){start, items};
}

typedef enum Need { NEED_UNKNOWN, NEEDED, PASSED_UNNEEDED } Need;

// What the sweep has passed already is put on `revived`, to have its own arguments marked.
static inline void mark_args(const Function *function, Inst *inst, uint8_t *needs, InstVec *revived) {
    for (Inst **arg = inst->args, **end = arg + inst->arg_count; arg < end; arg++) {
        Inst *value = *arg;
        if (UNLIKELY(value->replacement)) value = *arg = ir_resolve(value);
        if (UNLIKELY(needs[value->id] == PASSED_UNNEEDED)) VEC_PUSH(function->scratch, *revived, value);
        needs[value->id] = NEEDED;
    }
}

// Sweeps backwards, since most uses follow their definition. Resolves arguments on its way, so a pass that ends
// with this needs no ir_apply_replacements.
void ir_remove_dead_code(Function *function) {
    ArenaMark mark = arena_mark(function->scratch);
    uint8_t *needs = NEW_ARRAY(function->scratch, uint8_t, function->inst_count);
    InstVec unneeded = {0}, revived = {0};
    FOR_BLOCKS_BACKWARDS (block, function) {
        for (Inst *inst = block->last; inst; inst = ir_prev(inst)) {
            if (needs[inst->id] == NEEDED || ir_effects(inst) & (WRITES | TERMINATOR)) {
                mark_args(function, inst, needs, &revived);
            } else {
                needs[inst->id] = PASSED_UNNEEDED;
                VEC_PUSH(function->scratch, unneeded, inst);
            }
        }
    }
    while (revived.count) mark_args(function, VEC_POP(revived), needs, &revived);
    VEC_FOR (inst, unneeded)
        if (needs[(*inst)->id] != NEEDED) ir_remove(*inst);
    arena_rewind(function->scratch, mark);
}
