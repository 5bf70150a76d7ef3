// Emitting instructions, and finding the operands that stand for IR values.
#include "select/selector.h"

MInst *emit(Selector *selector, MInst *inst) {
    inst->loc = selector->loc;
    inst->flags |= selector->flags;
    VEC_PUSH(selector->out->arena, selector->out->blocks.items[selector->block].insts, inst);
    return inst;
}

Operand compute(Selector *selector, Opcode opcode, const Operand *srcs, unsigned src_count) {
    OperandInfo slot = opcode_info[opcode].dst[0];
    Operand def = slot.class == CLASS_MASK
                      ? new_mask(selector)
                      : new_register(selector, slot.class == CLASS_VGPR ? BANK_VGPR : BANK_SGPR, slot.dwords);
    emit(selector, mir_make(selector->out, opcode, def, srcs, src_count));
    return def;
}

MInst *emit_with_carry(Selector *selector, Opcode opcode, Operand def, Operand carry, const Operand *srcs,
                       unsigned src_count) {
    MInst *inst = mir_new_inst(selector->out, opcode, 2, src_count);
    inst->operands[0] = def;
    inst->operands[1] = carry;
    for (unsigned i = 0; i < src_count; i++) mir_srcs(inst)[i] = srcs[i];
    return emit(selector, inst);
}

MInst *emit_copy(Selector *selector, Operand to, Operand from) {
    if (operand_is_imm(from)) from.dwords = to.dwords;
    return EMIT(selector, P_COPY, to, from);
}

MInst *emit_undef(Selector *selector, Operand def) {
    return emit(selector, mir_make(selector->out, P_UNDEF, def, NULL, 0));
}

static Operand with_flags(Selector *selector, Operand value, unsigned flags) {
    for (unsigned i = 0; i < value.dwords; i++)
        selector->out->values.items[value.value + i].flags |= (uint8_t)flags;
    return value;
}

Operand new_register(Selector *selector, Bank bank, unsigned dwords) {
    Operand value = mir_new_value(selector->out, bank, dwords);
    return selector->flags & MI_WHOLE_WAVE && bank == BANK_VGPR ? with_flags(selector, value, VALUE_WHOLE_WAVE)
                                                                : value;
}

Operand new_variable(Selector *selector, Bank bank, unsigned dwords) {
    return with_flags(selector, new_register(selector, bank, dwords), VALUE_VARIABLE);
}

Operand new_mask(Selector *selector) {
    return with_flags(selector, new_register(selector, BANK_SGPR, target_mask_dwords(selector->target)),
                      VALUE_MASK);
}

Operand unused_mask(Selector *selector) {
    bool has_null_register = target_has(selector->target, FEATURE_WAVE32);
    return has_null_register ? operand_reg(REG_NULL, target_mask_dwords(selector->target)) : new_mask(selector);
}

Operand mask_constant(const Selector *selector, bool value) {
    Operand constant = operand_imm(value ? UINT32_MAX : 0);
    constant.dwords = (uint8_t)target_mask_dwords(selector->target);
    return constant;
}

Operand make_pair(Selector *selector, Bank bank, Operand low, Operand high) {
    Operand pair = new_register(selector, bank, 2);
    emit_copy(selector, operand_part(pair, 0, 1), low);
    emit_copy(selector, operand_part(pair, 1, 1), high);
    return pair;
}

static Operand shared_constant(Selector *selector, uint64_t bits, bool needs_high) {
    for (uint32_t i = 0; i < MIN(selector->constants_made, SHARED_CONSTANTS); i++) {
        const SharedConstant *known = &selector->constants[i];
        if (known->bits == bits && known->block == selector->block) return known->pair;
    }
    Operand pair = new_register(selector, BANK_SGPR, 2), high = operand_part(pair, 1, 1);
    emit_copy(selector, operand_part(pair, 0, 1), operand_imm((uint32_t)bits));
    needs_high ? emit_copy(selector, high, operand_imm((uint32_t)(bits >> 32))) : emit_undef(selector, high);
    selector->constants[selector->constants_made++ % SHARED_CONSTANTS] =
        (SharedConstant){bits, pair, selector->block};
    return pair;
}

Operand wide_constant(Selector *selector, uint64_t bits) {
    if (fits_signed((int64_t)bits, 32)) return (Operand){.kind = OPD_IMM, .value = (uint32_t)bits, .dwords = 2};
    if (!(uint32_t)bits) return (Operand){.kind = OPD_IMM_HIGH, .value = (uint32_t)(bits >> 32), .dwords = 2};
    return shared_constant(selector, bits, true);
}

// In a loop it stays an immediate, which repair takes out. Elsewhere it is filed under its sign extension, which
// wide_constant never shares.
Operand low_constant(Selector *selector, uint32_t bits) {
    if (selector->out->blocks.items[selector->block].loop_depth ||
        isa_inline_constant(OPERAND_F32, bits) != REG_LITERAL)
        return (Operand){.kind = OPD_IMM, .value = bits, .dwords = 2};
    return shared_constant(selector, (uint64_t)sign_extend(bits, 32), false);
}

static Operand constant_operand(Selector *selector, const Inst *constant) {
    if (constant->type == TYPE_I1) return mask_constant(selector, constant->imm);
    return type_dwords(constant->type) == 1 ? operand_imm((uint32_t)constant->imm)
                                            : wide_constant(selector, constant->imm);
}

Operand operand_of(Selector *selector, const Inst *value) {
    switch (value->op) {
    case OP_CONST: return constant_operand(selector, value);
    case OP_GLOBAL: return select_symbol_address(selector, value->symbol);
    case OP_UNDEF:
    case OP_ZERO:
        if (value->type == TYPE_I1) return mask_constant(selector, false);
        return legal_is_absent(value) ? NO_OPERAND
                                      : (Operand){.kind = OPD_IMM, .dwords = (uint8_t)type_dwords(value->type)};
    default:
        if (selector->operands[value->id].kind == OPD_NONE)
            fail(selector->out->arena->failure, FAILURE_INTERNAL, selector->loc,
                 "internal error: a %s is used before it is selected", op_info[value->op].name);
        return selector->operands[value->id];
    }
}

Operand operand_dword(Selector *selector, const Inst *value, unsigned index) {
    if (value->op == OP_COLLECT) return operand_of(selector, value->args[index]);
    if (value->op == OP_CONST) return operand_imm((uint32_t)(value->imm >> (index ? 32 : 0)));
    return operand_part(operand_of(selector, value), index, 1);
}

Operand float_operand(Selector *selector, const Inst *value, Type type) {
    bool is_packed = type_is_vector(type);
    unsigned negation = is_packed ? SRC_NEG | SRC_NEG_HI : SRC_NEG, mods = is_packed ? SRC_HIGH_FOR_HI : 0;
    for (; value->type == type; value = value->args[0]) {
        if (value->op == OP_FNEG) {
            mods ^= mods & SRC_ABS ? 0 : negation;
        } else if (value->op == OP_FABS && !is_packed) {
            mods |= SRC_ABS;
        } else {
            break;
        }
    }
    Operand operand = operand_of(selector, value);
    operand.mods = (uint8_t)mods;
    return operand;
}

Operand in_bank(Selector *selector, Operand operand, Bank bank) {
    if (operand.kind == OPD_VALUE && selector->out->values.items[operand.value].bank == bank) return operand;
    Operand copy = new_register(selector, bank, operand.dwords);
    emit_copy(selector, copy, operand);
    return copy;
}
