// Copies runs of blocks, for inlining and unrolling.
#include "opt/passes.h"

static void clone_edges(Function *function, const Block *original, Block *copy, uint32_t first, uint32_t count,
                        Block *const *copies) {
    VEC_FOR (succ, original->succs)
        if ((*succ)->id > first && (*succ)->id - first < count)
            VEC_PUSH(function->arena, copy->succs, copies[(*succ)->id - first]);
    if (original->id == first) return;
    VEC_FOR (pred, original->preds) VEC_PUSH(function->arena, copy->preds, copies[(*pred)->id - first]);
}

uint32_t clone_blocks(Function *function, const Function *source, uint32_t first, uint32_t count, Inst **map) {
    uint32_t start = function->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        const Block *original = source->blocks.items[first + i];
        Block *copy = ir_new_block(function);
        for (const Inst *inst = i ? original->first : ir_first_after_phis(original); inst; inst = ir_next(inst))
            ir_append(copy, map[inst->id] = ir_clone_inst(function, inst));
    }
    Block *const *copies = function->blocks.items + start;
    for (uint32_t i = 0; i < count; i++) {
        clone_edges(function, source->blocks.items[first + i], copies[i], first, count, copies);
        FOR_INSTS (inst, copies[i])
            for (uint32_t k = 0; k < inst->arg_count; k++)
                if (map[inst->args[k]->id]) inst->args[k] = map[inst->args[k]->id];
    }
    return start;
}
