#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/intrinsics.h"
#include "ir/print.h"

typedef struct Verifier {
    Function *function;
    const TypeTable *types;
    const Inst **placed; // by id: what the walk has met so far
    InstVec early_users; // those that came before one of their arguments in the walk
    Block **analyzed;    // by block id: a block with current dominators, or NULL if it is unreachable
} Verifier;

static _Noreturn void reject(const Verifier *verifier, const Inst *inst, const char *cause) {
    const Function *function = verifier->function;
    fail(function->arena->failure, function->is_legal ? FAILURE_INTERNAL : FAILURE_INPUT,
         inst && inst->loc ? inst->loc : function->symbol.loc, "in function '%.80s': %s %s", function->symbol.name,
         inst ? op_info[inst->op].name : "a block", cause);
}

static _Noreturn void reject_types(const Verifier *verifier, const Inst *inst) {
    Text cause = {.arena = verifier->function->scratch};
    text_puts(&cause, "cannot take (");
    for (uint32_t i = 0; i < MIN(inst->arg_count, 8); i++) {
        if (i) text_puts(&cause, ", ");
        ir_print_type(&cause, verifier->types, inst->args[i]->type);
    }
    text_puts(&cause, ") and give ");
    ir_print_type(&cause, verifier->types, inst->type);
    reject(verifier, inst, text_string(&cause));
}

static bool is_int(Type type) {
    return type_kind(type) == KIND_INT;
}

static bool is_pointer(Type type) {
    return type_kind(type) == KIND_POINTER;
}

static bool is_scalar_int(Type type) {
    return is_int(type) && !type_is_vector(type);
}

static bool is_scalar_pointer(Type type) {
    return is_pointer(type) && !type_is_vector(type);
}

static bool is_scalar_or_vector(Type type) {
    return type != TYPE_VOID && !type_is_aggregate(type);
}

static bool same_shape(Type a, Type b) {
    return a >> TYPE_LANES_SHIFT == b >> TYPE_LANES_SHIFT;
}

static bool args_have_type(const Inst *inst, uint32_t count, Type type) {
    if (inst->arg_count != count) return false;
    for (uint32_t i = 0; i < count; i++)
        if (inst->args[i]->type != type) return false;
    return true;
}

static bool conversion_fits(const Inst *inst) {
    Type from = inst->from.type, to = inst->type;
    if (!args_have_type(inst, 1, from) || !is_scalar_or_vector(from) || !is_scalar_or_vector(to)) return false;
    if (inst->op == OP_BITCAST)
        return type_bits(from) == type_bits(to) && is_pointer(from) == is_pointer(to) &&
               (!is_pointer(from) || type_space(from) == type_space(to));
    if (!same_shape(from, to)) return false;
    unsigned from_bits = type_element_bits(from), to_bits = type_element_bits(to);
    switch (inst->op) {
    case OP_TRUNC: return is_int(from) && is_int(to) && from_bits > to_bits;
    case OP_ZEXT:
    case OP_SEXT: return is_int(from) && is_int(to) && from_bits < to_bits;
    case OP_FPTRUNC: return type_is_float(from) && type_is_float(to) && from_bits > to_bits;
    case OP_FPEXT: return type_is_float(from) && type_is_float(to) && from_bits < to_bits;
    case OP_FPTOUI:
    case OP_FPTOSI: return type_is_float(from) && is_int(to);
    case OP_UITOFP:
    case OP_SITOFP: return is_int(from) && type_is_float(to);
    case OP_PTRTOINT: return is_pointer(from) && is_int(to);
    case OP_INTTOPTR: return is_int(from) && is_pointer(to);
    default: return is_pointer(from) && is_pointer(to) && from != to;
    }
}

static bool comparison_fits(const Inst *inst) {
    Type from = inst->from.type;
    uint32_t predicate = inst->from.predicate;
    bool suits = inst->op == OP_FCMP
                     ? type_is_float(from) && predicate <= FCMP_TRUE
                     : (is_int(from) || is_pointer(from)) && predicate >= ICMP_EQ && predicate <= ICMP_SLE;
    return suits && args_have_type(inst, 2, from) && inst->type == type_with_element(from, TYPE_I1);
}

static bool shuffle_fits(const Inst *inst, Type source) {
    if (!args_have_type(inst, 2, source) || !type_is_vector(source) || !type_is_vector(inst->type)) return false;
    int32_t highest = -1;
    for (unsigned i = 0, lanes = type_lanes(inst->type); i < lanes; i++) highest = MAX(highest, inst->mask[i]);
    return highest < 2 * (int32_t)type_lanes(source) && type_element(source) == type_element(inst->type);
}

static bool field_is(const TypeTable *types, Type aggregate, uint64_t index, Type field) {
    return type_is_aggregate(aggregate) && index < type_aggregate(types, aggregate)->count &&
           type_field(types, aggregate, index) == field;
}

static bool build_fits(const TypeTable *types, const Inst *inst) {
    if (type_is_vector(inst->type)) return args_have_type(inst, type_lanes(inst->type), type_element(inst->type));
    if (!type_is_aggregate(inst->type) || type_aggregate(types, inst->type)->count != inst->arg_count) return false;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (type_field(types, inst->type, i) != inst->args[i]->type) return false;
    return true;
}

static bool ptradd_fits(Type result, Type pointer, Type index) {
    return is_pointer(pointer) && is_int(index) && (!type_is_vector(index) || same_shape(index, result)) &&
           result == (type_is_vector(pointer) ? pointer : type_with_element(index, pointer));
}

static bool can_be_atomic(Type type) {
    return is_scalar_or_vector(type) && type_bits(type) >= 8 && is_power_of_two(type_bits(type));
}

static bool atomic_fits(AtomicOp op, Type type) {
    bool is_float_op = (op >= ATOMIC_FADD && op <= ATOMIC_FMIN) || op == ATOMIC_FMAXIMUM || op == ATOMIC_FMINIMUM;
    if (op >= ATOMIC_OP_COUNT || !can_be_atomic(type)) return false;
    return op == ATOMIC_XCHG ? !type_is_vector(type) : is_float_op ? type_is_float(type) : is_scalar_int(type);
}

static bool call_fits(const Inst *inst) {
    const Signature *call = inst->call;
    if (inst->arg_count != call->param_count + 1 || call->result.type != inst->type) return false;
    for (uint32_t i = 0; i < call->param_count; i++)
        if (inst->args[i + 1]->type != call->params[i].type) return false;
    return is_scalar_pointer(inst->args[0]->type);
}

static bool switch_fits(const Inst *inst, Type type) {
    for (uint32_t i = 1; i < inst->arg_count; i++)
        if (inst->args[i]->op != OP_CONST && inst->args[i]->op != OP_WIDE_CONST) return false;
    return is_scalar_int(type) && args_have_type(inst, inst->arg_count, type);
}

static bool memory_fits(const TypeTable *types, const Inst *inst, Type a, Type b, Type c) {
    Type type = inst->type;
    uint32_t count = inst->arg_count;
    bool is_plain = inst->memory.ordering == ORDER_NONE;
    if (!is_scalar_pointer(a)) return false;
    switch (inst->op) {
    case OP_LOAD: return count == 1 && type != TYPE_VOID && (is_plain || can_be_atomic(type));
    case OP_STORE: return count == 2 && b != TYPE_VOID && (is_plain || can_be_atomic(b));
    case OP_ATOMIC: return count == 2 && type == b && atomic_fits((AtomicOp)inst->memory.atomic, b);
    case OP_CMPXCHG: // those that passes make give the old value alone
        return count == 3 && b == c && can_be_atomic(b) && (is_scalar_int(b) || is_scalar_pointer(b)) &&
               (type == b || (field_is(types, type, 0, b) && field_is(types, type, 1, TYPE_I1)));
    case OP_MEMSET: return count == 3 && b == TYPE_I8 && is_scalar_int(c);
    default: return count == 3 && is_scalar_pointer(b) && is_scalar_int(c);
    }
}

static unsigned arithmetic_arg_count(Op op) {
    switch (op) {
    case OP_FSHL:
    case OP_FSHR:
    case OP_FMA: return 3;
    case OP_FNEG:
    case OP_FABS: return 1;
    default: return (op >= OP_ABS && op <= OP_BITREVERSE) || op >= OP_SQRT ? 1 : 2;
    }
}

static bool types_fit(const Verifier *verifier, const Inst *inst) {
    Op op = (Op)inst->op;
    Type type = inst->type;
    uint32_t count = inst->arg_count;
    if (op >= OP_ADD && op <= OP_CANONICALIZE)
        return (op < OP_FADD ? is_int(type) : type_is_float(type)) &&
               args_have_type(inst, arithmetic_arg_count(op), type) &&
               (op != OP_BSWAP || type_element_bits(type) % 16 == 0);
    if (op >= OP_TRUNC && op <= OP_ADDRSPACECAST) return conversion_fits(inst);

    const TypeTable *types = verifier->types;
    Type a = count > 0 ? inst->args[0]->type : TYPE_VOID;
    Type b = count > 1 ? inst->args[1]->type : TYPE_VOID;
    Type c = count > 2 ? inst->args[2]->type : TYPE_VOID;
    switch (op) {
    case OP_PHI: return type != TYPE_VOID && args_have_type(inst, count, type);
    case OP_BRANCH: return count == 1 && a == TYPE_I1;
    case OP_SWITCH: return switch_fits(inst, a);
    case OP_RETURN: return count <= 1 && a == verifier->function->signature.result.type;
    case OP_ICMP:
    case OP_FCMP: return comparison_fits(inst);
    case OP_SELECT:
        return count == 3 && b == type && c == type &&
               (a == TYPE_I1 || (type_is_vector(type) && a == type_with_element(type, TYPE_I1)));
    case OP_FREEZE: return count == 1 && a == type;
    case OP_EXTRACT_ELEMENT: return count == 2 && type_is_vector(a) && type == type_element(a) && is_scalar_int(b);
    case OP_INSERT_ELEMENT:
        return count == 3 && type_is_vector(a) && type == a && b == type_element(a) && is_scalar_int(c);
    case OP_SHUFFLE: return shuffle_fits(inst, a);
    case OP_EXTRACT_FIELD: return count == 1 && field_is(types, a, inst->imm, type);
    case OP_INSERT_FIELD: return count == 2 && type == a && field_is(types, a, inst->imm, b);
    case OP_BUILD: return build_fits(types, inst);
    case OP_PTRADD: return count == 2 && ptradd_fits(type, a, b);
    case OP_ALLOCA: return count == 1 && is_scalar_int(a) && type == TYPE_POINTER(SPACE_PRIVATE);
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_CMPXCHG:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return memory_fits(types, inst, a, b, c);
    case OP_INPUT: return count == 0 && inst->imm < INPUT_COUNT;
    case OP_CALL: return call_fits(inst);
    case OP_ASM: return true;
    case OP_INTRINSIC:
        intrinsic_check(verifier->function, (Intrinsic)inst->imm, type, inst->args, count, inst->loc);
        return true;
    default: return op < OP_COLLECT && count == 0 && type == TYPE_VOID;
    }
}

static uint32_t successor_count(const Inst *terminator) {
    switch (terminator->op) {
    case OP_JUMP: return 1;
    case OP_BRANCH: return 2;
    case OP_SWITCH: return terminator->arg_count;
    default: return 0;
    }
}

static bool holds_block(const Function *function, const Block *block) {
    return block && ir_block_at(function, block->id) == block;
}

// Every edge must be listed at both ends. Comparing a sum of hashes for each block keeps that linear.
static void check_edges(const Verifier *verifier) {
    const Function *function = verifier->function;
    uint64_t *balance = NEW_ARRAY(function->scratch, uint64_t, function->blocks.count);
    for (uint32_t id = 0; id < function->blocks.count; id++) {
        const Block *block = function->blocks.items[id];
        if (block->id != id) reject(verifier, NULL, "has the wrong id");
        if (!block->last || !(op_info[block->last->op].effects & TERMINATOR))
            reject(verifier, block->last, "ends a block, but is no terminator");
        if (block->succs.count != successor_count(block->last))
            reject(verifier, block->last, "has the wrong number of successors");
        VEC_FOR (succ, block->succs) {
            if (!holds_block(function, *succ)) reject(verifier, block->last, "leads to a removed block");
            if (!(*succ)->id) reject(verifier, block->last, "leads to the entry block");
            balance[(*succ)->id] += hash_mix(id, UINT32_MAX);
        }
        VEC_FOR (pred, block->preds) {
            if (!holds_block(function, *pred)) reject(verifier, NULL, "has a removed predecessor");
            balance[id] -= hash_mix((*pred)->id, UINT32_MAX);
        }
    }
    FOR_BLOCKS (block, function)
        if (balance[block->id]) reject(verifier, NULL, "has predecessors that do not match the edges to it");
}

// The analysis reorders blocks, so a function that lacks it gets its dominators from a copy of the bare graph.
static Block **analyzed_blocks(const Function *function) {
    if (function->cfg_is_analyzed) return function->blocks.items;
    Arena *scratch = function->scratch;
    Function graph = {.symbol = function->symbol, .module = function->module, .arena = scratch, .scratch = scratch};
    Block **copies = NEW_UNINITIALIZED(scratch, Block *, function->blocks.count);
    FOR_BLOCKS (block, function) copies[block->id] = ir_new_block(&graph);
    FOR_BLOCKS (block, function)
        VEC_FOR (succ, block->succs) ir_add_edge(&graph, copies[block->id], copies[(*succ)->id]);
    ir_analyze_cfg(&graph);
    FOR_BLOCKS (block, function)
        if (!holds_block(&graph, copies[block->id])) copies[block->id] = NULL;
    return copies;
}

static bool is_placed(const Verifier *verifier, const Inst *value) {
    return value->id < verifier->function->inst_count && verifier->placed[value->id] == value;
}

static bool reaches(const Verifier *verifier, const Inst *value, const Block *user) {
    const Block *from = verifier->analyzed[value->block->id], *to = verifier->analyzed[user->id];
    return !to || (from && ir_dominates(from, to));
}

static _Noreturn void reject_use(const Verifier *verifier, const Inst *user) {
    reject(verifier, user, "uses a value whose definition does not dominate it");
}

static void check_args(Verifier *verifier, Inst *inst) {
    bool is_early = inst->op == OP_PHI;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const Inst *arg = inst->args[i];
        if (UNLIKELY(!arg || arg->replacement)) reject(verifier, inst, "has a missing or replaced argument");
        if (ir_is_floating(arg) || is_early) continue;
        if (!is_placed(verifier, arg))
            is_early = true;
        else if (arg->block != inst->block && !reaches(verifier, arg, inst->block))
            reject_use(verifier, inst);
    }
    if (is_early) VEC_PUSH(verifier->function->scratch, verifier->early_users, inst);
}

// Runs once the walk has met everything.
static void check_early_user(const Verifier *verifier, const Inst *inst) {
    const Block *block = inst->block;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const Inst *arg = inst->args[i];
        if (ir_is_floating(arg)) continue;
        const Block *user = inst->op == OP_PHI ? block->preds.items[i] : block;
        if (verifier->analyzed[user->id] && (!is_placed(verifier, arg) || !reaches(verifier, arg, user)))
            reject_use(verifier, inst);
    }
}

static void check_order_within_block(const Verifier *verifier, const Inst *inst) {
    if (inst->op == OP_PHI || !verifier->analyzed[inst->block->id]) return;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (inst->args[i]->block == inst->block && !is_placed(verifier, inst->args[i])) reject_use(verifier, inst);
}

static void check_block(Verifier *verifier, Block *block) {
    const Function *function = verifier->function;
    const Inst *previous = NULL;
    for (Inst *inst = block->first; inst; previous = inst, inst = ir_next(inst)) {
        if (UNLIKELY(inst->block != block || inst->prev != previous || ir_is_floating(inst) || inst->replacement ||
                     inst->id >= function->inst_count || verifier->placed[inst->id]))
            reject(verifier, inst, "is wrongly linked into its block");
        if (UNLIKELY(op_info[inst->op].effects & TERMINATOR) && inst->next)
            reject(verifier, inst, "is not the last in its block");
        if (inst->op == OP_PHI) {
            if (previous && previous->op != OP_PHI) reject(verifier, inst, "is not at the top of its block");
            if (inst->arg_count != block->preds.count)
                reject(verifier, inst, "needs one value for each predecessor");
        }
        uint32_t early_count = verifier->early_users.count;
        check_args(verifier, inst);
        if (verifier->early_users.count != early_count) check_order_within_block(verifier, inst);
        if (!function->is_legal && UNLIKELY(!types_fit(verifier, inst))) reject_types(verifier, inst);
        verifier->placed[inst->id] = inst;
    }
    if (previous != block->last) reject(verifier, block->last, "is wrongly linked into its block");
}

// Edges from one block must bring the same value. `first_edge` has room for an index by block id.
static void check_parallel_edges(const Verifier *verifier, const Block *block, uint32_t *first_edge) {
    for (uint32_t i = block->preds.count; i--;) first_edge[block->preds.items[i]->id] = i;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        uint32_t first = first_edge[block->preds.items[i]->id];
        if (first == i) continue;
        FOR_PHIS (phi, block)
            if (phi->args[i] != phi->args[first]) reject(verifier, phi, "has different values for one predecessor");
    }
}

void ir_verify(Function *function) {
    if (!function->blocks.count) return;
    Arena *scratch = function->scratch;
    ArenaMark mark = arena_mark(scratch);
    Verifier verifier = {.function = function, .types = &function->module->types};
    check_edges(&verifier);
    verifier.analyzed = analyzed_blocks(function);
    verifier.placed = NEW_ARRAY(scratch, const Inst *, function->inst_count);
    uint32_t *first_edge = NEW_UNINITIALIZED(scratch, uint32_t, function->blocks.count);
    FOR_BLOCKS (block, function) {
        check_block(&verifier, block);
        if (block->first->op == OP_PHI) check_parallel_edges(&verifier, block, first_edge);
    }
    VEC_FOR (user, verifier.early_users) check_early_user(&verifier, *user);
    arena_rewind(scratch, mark);
}
