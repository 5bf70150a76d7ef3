// Editing blocks and edges, with phis kept in step.
#include "ir/cfg.h"

// Blocks are made several at a time, each beside its first edges, so that a walk over them touches little memory.
typedef struct BlockRoom {
    Block block;
    Block *preds[2], *succs[2];
} BlockRoom;

Block *ir_new_block(Function *function) {
    enum { MOST_SPARE_BLOCKS = 256 };
    if (!function->spare_block_count) {
        function->spare_block_count = MIN(function->blocks.count / 2 + 1, MOST_SPARE_BLOCKS);
        function->spare_blocks = NEW_UNINITIALIZED(function->arena, BlockRoom, function->spare_block_count);
    }
    function->spare_block_count--;
    BlockRoom *room = function->spare_blocks++;
    Block *block = &room->block;
    *block = (Block){.id = function->blocks.count,
                     .preds = {room->preds, 0, COUNT_OF(room->preds)},
                     .succs = {room->succs, 0, COUNT_OF(room->succs)}};
    VEC_PUSH(function->arena, function->blocks, block);
    function->cfg_is_analyzed = false;
    return block;
}

uint32_t ir_pred_index(const Block *block, const Block *pred) {
    uint32_t index = 0;
    while (index < block->preds.count && block->preds.items[index] != pred) index++;
    return index;
}

// Arguments that grew here have room up to the next power of two. The payload remembers their address, which tells
// them from an array that was sized exactly.
static void push_phi_argument(Function *function, Inst *phi, Inst *argument) {
    if (phi->imm != (uintptr_t)phi->args || phi->arg_count < 2 || is_power_of_two(phi->arg_count)) {
        Inst **args = NEW_UNINITIALIZED(function->arena, Inst *, UINT64_C(1) << bit_length(phi->arg_count));
        for (uint32_t i = 0; i < phi->arg_count; i++) args[i] = phi->args[i];
        phi->args = args;
        phi->imm = (uintptr_t)args;
    }
    phi->args[phi->arg_count++] = argument;
}

static void add_pred(Function *function, Block *block, Block *pred) {
    VEC_PUSH(function->arena, block->preds, pred);
    FOR_PHIS (phi, block) push_phi_argument(function, phi, ir_undef(function, phi->type));
    function->cfg_is_analyzed = false;
}

// Many preds mostly go in their order or against it, so the search spreads out from the last one that went.
static uint32_t find_leaving_pred(const Block *block, const Block *pred) {
    enum { FEW_PREDS = 32 };
    uint32_t count = block->preds.count, start = count > FEW_PREDS ? MIN(block->removed_at, count - 1) : 0;
    for (uint32_t distance = 0; distance < count; distance++) {
        if (start + distance < count && block->preds.items[start + distance] == pred) return start + distance;
        if (distance <= start && block->preds.items[start - distance] == pred) return start - distance;
    }
    return count;
}

static void remove_pred(Function *function, Block *block, const Block *pred) {
    uint32_t index = block->removed_at = find_leaving_pred(block, pred);
    CHECK(function->arena->failure, index < block->preds.count);
    Block *last = VEC_POP(block->preds);
    block->preds.items[index] = last;
    FOR_PHIS (phi, block) phi->args[index] = phi->args[--phi->arg_count];
    function->cfg_is_analyzed = false;
}

void ir_add_edge(Function *function, Block *from, Block *to) {
    VEC_PUSH(function->arena, from->succs, to);
    add_pred(function, to, from);
}

void ir_remove_edge(Function *function, Block *from, uint32_t index) {
    remove_pred(function, from->succs.items[index], from);
    from->succs.count--;
    for (uint32_t i = index; i < from->succs.count; i++) from->succs.items[i] = from->succs.items[i + 1];
}

void ir_redirect_edge(Function *function, Block *from, uint32_t index, Block *to) {
    remove_pred(function, from->succs.items[index], from);
    from->succs.items[index] = to;
    add_pred(function, to, from);
}

void ir_end_with_jump(Function *function, Block *block, Block *to) {
    ir_append(block, ir_new_inst(function, OP_JUMP, TYPE_VOID, 0));
    ir_add_edge(function, block, to);
}

void ir_end_with_branch(Function *function, Block *block, Inst *condition, Block *if_true, Block *if_false) {
    Inst *branch = ir_new_inst(function, OP_BRANCH, TYPE_VOID, 1);
    branch->args[0] = condition;
    ir_append(block, branch);
    ir_add_edge(function, block, if_true);
    ir_add_edge(function, block, if_false);
}

// The caller enters it in the preds of `to`.
static Block *new_jumping_block(Function *function, Block *to) {
    Block *block = ir_new_block(function);
    ir_append(block, ir_new_inst(function, OP_JUMP, TYPE_VOID, 0));
    VEC_PUSH(function->arena, block->succs, to);
    return block;
}

Block *ir_split_edge(Function *function, Block *from, uint32_t index) {
    Block *to = from->succs.items[index];
    Block *middle = new_jumping_block(function, to);
    VEC_PUSH(function->arena, middle->preds, from);
    from->succs.items[index] = middle;
    to->preds.items[ir_pred_index(to, from)] = middle;
    return middle;
}

Block *ir_split_block(Function *function, Inst *position) {
    Block *head = position->block, *tail = ir_new_block(function);
    tail->first = position;
    tail->last = head->last;
    head->last = position->prev;
    *(position->prev ? &position->prev->next : &head->first) = NULL;
    position->prev = NULL;
    FOR_INSTS (inst, tail) inst->block = tail;
    SWAP(BlockVec, head->succs, tail->succs);
    VEC_FOR (succ, tail->succs) (*succ)->preds.items[ir_pred_index(*succ, head)] = tail;
    return tail;
}

// Moves the chosen arguments into a phi of `merged`, unless they all agree, and puts the result last.
static void merge_phi_arguments(Function *function, Inst *phi, Block *merged, const bool *chosen) {
    Inst *common = NULL;
    bool differ = false;
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        if (!chosen[i]) continue;
        differ |= common && common != phi->args[i];
        common = phi->args[i];
    }
    Inst *inner = differ ? ir_new_phi(function, merged, phi->type) : NULL;
    uint32_t kept = 0, moved = 0;
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        if (!chosen[i]) {
            phi->args[kept++] = phi->args[i];
        } else if (inner) {
            inner->args[moved++] = phi->args[i];
        }
    }
    phi->args[kept] = inner ? inner : common;
    phi->arg_count = kept + 1;
}

Block *ir_merge_preds(Function *function, Block *block, const bool *chosen) {
    Block *merged = new_jumping_block(function, block);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        Block *pred = block->preds.items[i];
        if (!chosen[i]) {
            block->preds.items[kept++] = pred;
            continue;
        }
        VEC_PUSH(function->arena, merged->preds, pred);
        Block **succ = pred->succs.items;
        while (*succ != block) succ++;
        *succ = merged;
    }
    CHECK(function->arena->failure, merged->preds.count > 0);
    block->preds.items[kept] = merged;
    block->preds.count = kept + 1;
    FOR_PHIS (phi, block) merge_phi_arguments(function, phi, merged, chosen);
    return merged;
}

// Routes the header's back edges, or else its entries, through one block if they do not come from a fit one.
static void merge_loop_edges(Function *function, Block *header, uint32_t analyzed_blocks, bool back_edges) {
    bool *chosen = NEW_ARRAY(function->scratch, bool, header->preds.count);
    uint32_t count = 0;
    bool is_fit = true;
    for (uint32_t i = 0; i < header->preds.count; i++) {
        const Block *pred = header->preds.items[i];
        chosen[i] = (pred->id < analyzed_blocks && loop_contains(header->loop, pred)) == back_edges;
        count += chosen[i];
        if (chosen[i] && !back_edges) is_fit = pred->succs.count == 1;
    }
    if (count > 1 || !is_fit) ir_merge_preds(function, header, chosen);
}

void ir_normalize_loops(Function *function) {
    ir_analyze_cfg(function);
    uint32_t analyzed_blocks = function->blocks.count;
    VEC_FOR (loop, function->loops) {
        merge_loop_edges(function, (*loop)->header, analyzed_blocks, false);
        merge_loop_edges(function, (*loop)->header, analyzed_blocks, true);
    }
    ir_analyze_cfg(function);
    VEC_FOR (loop, function->loops) {
        Block *header = (*loop)->header;
        if (!loop_contains(*loop, header->preds.items[0])) continue;
        SWAP(Block *, header->preds.items[0], header->preds.items[1]);
        FOR_PHIS (phi, header) SWAP(Inst *, phi->args[0], phi->args[1]);
    }
}
