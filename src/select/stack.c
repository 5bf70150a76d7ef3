// Allocas. A lane's stack grows upwards: a frame holds the arguments that came on the stack, then fixed allocas,
// then spills and saved registers. A kernel's frame is at address zero.
#include "select/selector.h"

enum { LARGEST_FRAME = 1 << 28 };

bool is_fixed_alloca(const Selector *selector, const Inst *inst) {
    return inst->op == OP_ALLOCA && inst->block == selector->source->blocks.items[0] &&
           inst->args[0]->op == OP_CONST;
}

uint32_t reserve_in_frame(Selector *selector, uint64_t size, unsigned align_log2) {
    uint32_t *frame_size = &selector->out->resources.frame_size;
    uint64_t offset = align_up(*frame_size, UINT64_C(1) << MIN(align_log2, 32));
    if (size > LARGEST_FRAME || offset + size > LARGEST_FRAME)
        ir_refuse(selector->source, selector->loc, "the stack frame exceeds %d MB", LARGEST_FRAME >> 20);
    *frame_size = (uint32_t)(offset + size);
    return (uint32_t)offset;
}

Operand frame_address(Selector *selector, int32_t offset) {
    if (selector->source->is_kernel) return operand_imm((uint32_t)offset);
    Operand address = new_register(selector, BANK_SGPR, 1);
    emit(selector, mir_make(selector->out, P_FRAME_ADDRESS, address, NULL, 0))->control = offset;
    return address;
}

// An s_mov rather than a copy, so that nothing traces a value back to the moving stack pointer.
Operand read_stack_pointer(Selector *selector) {
    Operand saved = new_register(selector, BANK_SGPR, 1);
    EMIT(selector, S_MOV_B32, saved, operand_reg(REG_STACK_POINTER, 1))->flags |= MI_ORDERED;
    unsigned shift = mir_stack_shift(selector->target);
    return shift ? COMPUTE(selector, S_LSHR_B32, saved, operand_imm(shift)) : saved;
}

void write_stack_pointer(Selector *selector, Operand address) {
    unsigned shift = mir_stack_shift(selector->target);
    if (shift) address = COMPUTE(selector, S_LSHL_B32, address, operand_imm(shift));
    EMIT(selector, S_MOV_B32, operand_reg(REG_STACK_POINTER, 1), address)->flags |= MI_ORDERED;
}

static Operand round_up(Selector *selector, Operand value, uint32_t alignment) {
    return COMPUTE(selector, S_AND_B32, COMPUTE(selector, S_ADD_I32, value, operand_imm(alignment - 1)),
                   operand_imm(-alignment));
}

static Operand select_fixed_alloca(Selector *selector, const Inst *inst) {
    uint64_t size = MIN(inst->args[0]->imm, UINT32_MAX) * inst->slot.size, alignment = UINT64_C(1)
                                                                                       << inst->slot.align_log2;
    if (selector->source->is_kernel) return operand_imm(reserve_in_frame(selector, size, inst->slot.align_log2));
    if (alignment <= STACK_ALIGN) {
        selector->frame_offsets[inst->id] = reserve_in_frame(selector, size, inst->slot.align_log2);
        return frame_address(selector, (int32_t)selector->frame_offsets[inst->id]);
    }
    uint32_t offset = reserve_in_frame(selector, size + alignment, 0);
    return round_up(selector, frame_address(selector, (int32_t)offset), (uint32_t)alignment);
}

// The wave has one stack pointer, which moves by the largest size that any lane asks for.
Operand select_alloca(Selector *selector, const Inst *inst) {
    if (is_fixed_alloca(selector, inst)) return select_fixed_alloca(selector, inst);
    Operand size = operand_of(selector, inst->args[0]), pointer = operand_reg(REG_STACK_POINTER, 1);
    if (is_divergent(selector, inst->args[0])) {
        Operand largest = new_variable(selector, BANK_SGPR, 1);
        emit_copy(selector, largest, operand_imm(0));
        EMIT(selector, S_MAX_U32, largest, largest, size)->flags |= MI_PER_LANE;
        size = largest;
    }
    if (inst->slot.size != 1) size = COMPUTE(selector, S_MUL_I32, size, operand_imm(inst->slot.size));
    Operand address = read_stack_pointer(selector);
    uint32_t alignment = 1U << MIN(inst->slot.align_log2, 31);
    if (alignment > STACK_ALIGN) address = round_up(selector, address, alignment);
    Operand rounded_size = round_up(selector, size, STACK_ALIGN);
    if (mir_stack_shift(selector->target)) {
        write_stack_pointer(selector, COMPUTE(selector, S_ADD_I32, address, rounded_size));
    } else {
        EMIT(selector, S_ADD_I32, pointer, address, rounded_size)->flags |= MI_ORDERED;
    }
    return address;
}
