// One walk over a body answers all that the module passes ask of it.
#include "ir/ir.h"

enum { SEEN_AS_VALUE = 1, SEEN_AS_CALLEE = 2 };

typedef struct Summarizer {
    Function *function;
    uint8_t *seen;     // by id
    InstVec constants; // those whose parts have yet to be looked at
} Summarizer;

static void note_use(Summarizer *summarizer, Inst *value, bool is_callee) {
    Function *function = summarizer->function;
    unsigned use = is_callee ? SEEN_AS_CALLEE : SEEN_AS_VALUE;
    if (summarizer->seen[value->id] & use) return;
    summarizer->seen[value->id] |= use;
    if (value->op == OP_GLOBAL)
        VEC_PUSH(function->arena, function->summary.references, (Reference){value->symbol, is_callee});
    else
        VEC_PUSH(function->scratch, summarizer->constants, value);
}

static inline void note_args(Summarizer *summarizer, const Inst *user) {
    for (uint32_t i = 0; i < user->arg_count; i++)
        if (user->args[i]->op == OP_GLOBAL || user->args[i]->op == OP_CONST_BUILD)
            note_use(summarizer, user->args[i], i == 0 && user->op == OP_CALL);
}

void ir_summarize(Function *function) {
    ArenaMark mark = arena_mark(function->scratch);
    Summarizer summarizer = {function, NEW_ARRAY(function->scratch, uint8_t, function->inst_count)};
    BodySummary *summary = &function->summary;
    *summary = (BodySummary){0};
    FOR_BLOCKS (block, function) {
        FOR_INSTS (inst, block) {
            if (inst->op == OP_INPUT) summary->inputs |= 1U << inst->imm;
            if (inst->op == OP_CALL)
                *(ir_callee(inst) ? &summary->calls_directly : &summary->calls_indirectly) = true;
            note_args(&summarizer, inst);
            while (summarizer.constants.count) note_args(&summarizer, VEC_POP(summarizer.constants));
        }
    }
    arena_rewind(function->scratch, mark);
}
