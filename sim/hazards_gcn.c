// The wait states that GCN and CDNA need between dependent instructions ("Manually Inserted Wait States" and
// "Dependency Resolution: Required Independent Instructions" in their manuals). An instruction is one wait state,
// and s_nop N is N + 1.

#include "sim/hazards.h"
#include "sim/image.h"
#include "sim/waits.h"

enum { LONGEST_HAZARD = 20 };

typedef enum Use { USE_READ, USE_OVERWRITE } Use;

static bool is_gfx940(const Machine *machine) {
    return machine->generation == GEN_GFX942;
}

static bool is_plain_vector(const Step *step) {
    return step->unit == UNIT_VECTOR && !step_has(step, OPF_MATRIX);
}

static bool moves_one_lane(const Step *step) {
    return step->inst.opcode == V_READLANE_B32 || step->inst.opcode == V_READFIRSTLANE_B32 ||
           step->inst.opcode == V_WRITELANE_B32;
}

static bool swaps_rows(const Step *step) {
    return step->inst.opcode == V_PERMLANE16_SWAP_B32 || step->inst.opcode == V_PERMLANE32_SWAP_B32;
}

static bool writes_part(const Step *step) {
    if (step->inst.form & FORM_SDWA)
        return bit_field((uint32_t)step->inst.control, SDWA_DST_SHIFT, 3) != SDWA_DWORD &&
               !step_has(step, OPF_BYTE_SELECT);
    return step->inst.modifiers & MOD_DST_HIGH ||
           (step_has(step, OPF_BYTE_SELECT) && step_has(step, OPF_TIED) && step->inst.src_mods[2] & SRC_HIGH);
}

static MatrixElement inputs_of(const Step *step) {
    return isa_matrix_info(step->inst.opcode)->a;
}

static unsigned after_double_product(const Machine *machine, const Step *first, const Step *then, Use use,
                                     bool accumulates) {
    const bool small = isa_matrix_info(first->inst.opcode)->size == 4;
    const unsigned longer = target_has(&machine->target, FEATURE_CDNA4) ? 8 : 0;
    if (accumulates) {
        if (inputs_of(then) != ELEMENT_F64) return 0;
        return small ? 4 : then->inst.src[2] == first->inst.dst[0] ? 0 : 9 + longer;
    }
    if (use == USE_OVERWRITE) return small ? 6 : 11;
    return then->unit != UNIT_VECTOR ? (small ? 9 : 18) : small ? 6 : 11 + longer;
}

static unsigned after_product(const Machine *machine, const Step *first, const Step *then, Reg reg, Use use) {
    const bool then_multiplies = step_has(then, OPF_MATRIX),
               sparse = then_multiplies && isa_matrix_info(then->inst.opcode)->is_sparse;
    if (then_multiplies && use == USE_OVERWRITE) return 0;
    const unsigned accumulator = sparse ? 3 : 2;
    const bool accumulates = then_multiplies && source_holds(then, accumulator, reg) &&
                             !source_holds(then, 0, reg) && !source_holds(then, 1, reg);
    if (inputs_of(first) == ELEMENT_F64) return after_double_product(machine, first, then, use, accumulates);

    const unsigned passes = isa_matrix_passes(&machine->target, &first->inst);
    const bool gfx950 = target_has(&machine->target, FEATURE_CDNA4),
               singles = is_gfx940(machine) && inputs_of(first) == ELEMENT_F32;
    if (!accumulates) return singles ? passes + 2 : passes + 3 + (gfx950 && passes > 2);
    if (then->inst.src[accumulator] == first->inst.dst[0] && then->src_dwords[accumulator] == first->dst_dwords[0])
        return is_gfx940(machine) && passes == 2 ? 2 : 0;
    if (singles) return inputs_of(then) == ELEMENT_F32 ? passes : 0;
    return passes + (is_gfx940(machine) ? 1U + gfx950 : inputs_of(then) == ELEMENT_F64);
}

static bool is_gfx908(const Machine *machine) {
    return target_has(&machine->target, FEATURE_CDNA1);
}

// On gfx908 only products and two moves reach the AGPRs.
static unsigned after_agpr_write(const Machine *machine, const Step *first, const Step *then, Reg reg, Use use) {
    const bool then_multiplies = step_has(then, OPF_MATRIX);
    const bool accumulates = then_multiplies && !source_holds(then, 0, reg) && !source_holds(then, 1, reg);
    const unsigned passes = isa_matrix_passes(&machine->target, &first->inst);
    if (use == USE_OVERWRITE) return passes && !then_multiplies ? passes - 1 : 0;
    if (!passes) return accumulates ? 1 : 3;
    if (!then_multiplies) return passes + 2;
    if (!accumulates) return 4;
    return then->inst.src[2] == first->inst.dst[0] && then->src_dwords[2] == first->dst_dwords[0] ? 0 : 2;
}

static unsigned after_vector_write(const Machine *machine, const Step *first, const Step *then, Reg reg, Use use) {
    if (is_gfx908(machine)) {
        if (reg >= REG_AGPR0) return after_agpr_write(machine, first, then, reg, use);
        const bool reaches_memory = first->inst.opcode == V_ACCVGPR_READ_B32 && then->unit >= UNIT_LDS;
        if (use == USE_READ && (then->inst.opcode == V_ACCVGPR_WRITE_B32 || reaches_memory)) return 2;
    }
    if (step_has(first, OPF_MATRIX)) return after_product(machine, first, then, reg, use);
    if (step_has(first, OPF_DOT) && machine->generation >= GEN_GFX90A) {
        bool chains =
            then->inst.opcode == first->inst.opcode && !source_holds(then, 0, reg) && !source_holds(then, 1, reg);
        if (!chains && !step_has(then, OPF_MATRIX)) return 3;
    }
    if (then->unit != UNIT_VECTOR) return 0;
    if (use == USE_OVERWRITE) return is_gfx940(machine) && writes_part(first);
    if ((then->inst.form & FORM_DPP16) || step_has(then, OPF_MATRIX) || swaps_rows(then)) return 2;
    if (!is_gfx940(machine)) return 0;
    bool leaves_transcendental_unit = step_has(first, OPF_TRANSCENDENTAL) && !step_has(then, OPF_TRANSCENDENTAL);
    return leaves_transcendental_unit || writes_part(first) || (moves_one_lane(then) && then->inst.src[0] == reg);
}

// `first` is a vector instruction that wrote an SGPR or VCC.
static unsigned after_scalar_write(const Machine *machine, const Step *then, Reg reg) {
    if (then->unit == UNIT_VMEM) return machine->generation == GEN_GFX7 ? 0 : 5;
    if (then->unit != UNIT_VECTOR) return 0;
    const Opcode opcode = then->inst.opcode;
    if ((moves_one_lane(then) && then->inst.src[1] == reg) ||
        ((opcode == V_DIV_FMAS_F32 || opcode == V_DIV_FMAS_F64) && source_holds(then, 3, reg)))
        return 4;
    return is_gfx940(machine) ? 2 : 0;
}

static unsigned after_exec_write(const Machine *machine, const Step *then) {
    if (then->inst.form & FORM_DPP16) return 5;
    if (is_gfx908(machine) && then->inst.opcode == V_ACCVGPR_WRITE_B32) return 4;
    return step_has(then, OPF_MATRIX) || swaps_rows(then) || (is_gfx940(machine) && moves_one_lane(then)) ? 4 : 0;
}

static bool needs_settled_m0(const Machine *machine, const Step *step) {
    const Opcode opcode = step->inst.opcode;
    const bool reaches_gds = step->unit == UNIT_LDS && (step->inst.modifiers & MOD_GDS);
    if (reaches_gds || opcode == S_SENDMSG || opcode == S_TTRACEDATA) return machine->generation >= GEN_GFX8;
    if (machine->generation < GEN_GFX9) return false;
    return (step->unit == UNIT_VMEM && (step->inst.modifiers & MOD_LDS)) || opcode == S_MOVRELS_B32 ||
           opcode == S_MOVRELS_B64 || opcode == S_MOVRELD_B32 || opcode == S_MOVRELD_B64 ||
           opcode == DS_LOAD_ADDTID_B32 || opcode == DS_STORE_ADDTID_B32;
}

static unsigned after_late_read(const Machine *machine, const Step *first, const Step *then) {
    if (first->unit == UNIT_VMEM) return then->unit == UNIT_VECTOR ? 1U + is_gfx940(machine) : 0;
    if (step_has(then, OPF_MATRIX) || inputs_of(first) == ELEMENT_F64 ||
        (is_gfx940(machine) && inputs_of(first) == ELEMENT_F32))
        return 0;
    const unsigned passes = isa_matrix_passes(&machine->target, &first->inst);
    return passes - MIN(passes, is_gfx908(machine) ? 3U : 1U);
}

static bool is_recent(const Hazards *hazards, const Touch *touch) {
    return touch->step && hazards->clock - touch->clock < LONGEST_HAZARD;
}

static void require(Wave *wave, const Touch *touch, unsigned needed, const char *what) {
    unsigned passed = wave->hazards->clock - touch->clock;
    if (passed < needed)
        fault(wave, NO_LANE, "hazard on %s: %u of %u wait states have passed since %s", what, passed, needed,
              step_text(wave->machine, touch->step));
}

static void require_for(Wave *wave, const Touch *touch, unsigned needed, Reg reg) {
    if (wave->hazards->clock - touch->clock < needed) require(wave, touch, needed, reg_text(wave->machine, reg));
}

static void check_registers(Wave *wave, const Step *step) {
    const Machine *machine = wave->machine;
    const Hazards *hazards = wave->hazards;
    FOR_REGS (reg, step->reads, step->read_count) {
        const Touch *write = &hazards->writes[reg];
        if (!is_recent(hazards, write) || write->step->unit != UNIT_VECTOR) continue;
        require_for(wave, write,
                    is_vector_reg(reg) ? after_vector_write(machine, write->step, step, reg, USE_READ)
                                       : after_scalar_write(machine, step, reg),
                    reg);
        // An f64 product between a result and the memory access that reads it does not count as a wait state.
        const Touch *product = &hazards->gcn.double_product;
        if (!is_gfx940(machine) && is_vector_reg(reg) && step->unit >= UNIT_LDS && product->clock > write->clock)
            require_for(wave, write, 2, reg);
    }
    FOR_REGS (reg, step->writes, step->write_count) {
        const Touch *write = &hazards->writes[reg], *read = &hazards->gcn.late_reads[reg];
        if (is_vector_reg(reg) && is_recent(hazards, write) && write->step->unit == UNIT_VECTOR)
            require_for(wave, write, after_vector_write(machine, write->step, step, reg, USE_OVERWRITE), reg);
        if (is_recent(hazards, read)) require_for(wave, read, after_late_read(machine, read->step, step), reg);
    }
    const Touch *exec = &hazards->writes[REG_EXEC], *m0 = &hazards->writes[REG_M0];
    if (step->unit == UNIT_VECTOR && is_recent(hazards, exec) && is_plain_vector(exec->step))
        require_for(wave, exec, after_exec_write(machine, step), REG_EXEC);
    if (is_recent(hazards, m0) && m0->step->unit == UNIT_SCALAR)
        require_for(wave, m0, needs_settled_m0(machine, step), REG_M0);
}

// The slot of a source that the instruction goes on reading after it has issued, or ISA_MAX_SRCS.
static unsigned late_source(const Machine *machine, const Step *step) {
    if (step_has(step, OPF_MATRIX)) return isa_matrix_info(step->inst.opcode)->is_sparse ? ISA_MAX_SRCS : 2;
    if (step->unit != UNIT_VMEM || step->src_dwords[SLOT_DATA] <= 2) return ISA_MAX_SRCS;
    // The manuals exempt image stores with a long descriptor, and buffer stores with their offset in an SGPR.
    if (is_image_step(step)) return step->inst.modifiers & MOD_R128 ? SLOT_DATA : ISA_MAX_SRCS;
    bool exempt = isa_format(&machine->target, step->inst.opcode) >= FORMAT_MUBUF &&
                  step->inst.src[SLOT_OFFSET] < SCALAR_REGS;
    return exempt ? ISA_MAX_SRCS : SLOT_DATA;
}

// With XNACK a run of memory instructions may be replayed from its start, so it must leave its own sources alone.
static void check_soft_clause(Wave *wave, const Step *step) {
    Hazards *hazards = wave->hazards;
    const bool continues = step->unit == hazards->gcn.clause_unit;
    hazards->gcn.clause_unit = step->unit;
    if ((step->unit != UNIT_SMEM && step->unit != UNIT_VMEM) || wave->machine->target.xnack == SWITCH_OFF) return;
    uint64_t *reads = hazards->gcn.clause_reads, *writes = hazards->gcn.clause_writes, any_write = 0;
    for (unsigned word = 0; word < REG_END / 64; word++) {
        if (!continues) reads[word] = writes[word] = hazards->gcn.clause_load_reads[word] = 0;
        any_write |= writes[word];
    }
    // Before gfx90a, LLVM lets a load overwrite the data of a store that is further back than it looks.
    if (!continues) hazards->gcn.clause_loads = 0;
    if (!step_has(step, OPF_STORES) && ++hazards->gcn.clause_loads > 5 && wave->machine->generation < GEN_GFX90A)
        memcpy(reads, hazards->gcn.clause_load_reads, sizeof hazards->gcn.clause_reads);
    FOR_REGS (reg, step->reads, step->read_count) {
        reads[reg / 64] |= UINT64_C(1) << reg % 64;
        if (!step_has(step, OPF_STORES)) hazards->gcn.clause_load_reads[reg / 64] |= UINT64_C(1) << reg % 64;
    }
    FOR_REGS (reg, step->writes, step->write_count) writes[reg / 64] |= UINT64_C(1) << reg % 64;
    if (!any_write) return;
    if (step_has(step, OPF_STORES))
        fault(wave, NO_LANE, "hazard: a store continues a run of loads that XNACK may replay");
    for (unsigned word = 0; word < REG_END / 64; word++)
        if (reads[word] & writes[word])
            fault(wave, NO_LANE, "hazard on %s: a run of loads that XNACK may replay both reads and writes it",
                  reg_text(wave->machine, (Reg)(64 * word + trailing_zeros(reads[word] & writes[word]))));
}

// A 64-bit shift also reads the register after its amount, from the next block of eight.
static void check_shift_amount(Wave *wave, const IsaInst *inst) {
    const bool shifts =
        inst->opcode == V_LSHLREV_B64 || inst->opcode == V_LSHRREV_B64 || inst->opcode == V_ASHRREV_I64;
    if (shifts && inst->src[0] == REG_VGPR0 + wave->machine->kernel->allocated_vgprs - 1)
        fault(wave, NO_LANE,
              "hazard: on this chip the amount of a 64-bit shift must not be in the wave's last register");
}

// VCCZ follows only a write of all of VCC. On gfx7 a scalar load that is under way may spoil it too.
static void check_vccz(Wave *wave, const Step *step) {
    const Step **spoiled = &wave->hazards->gcn.spoiled_vccz;
    if (*spoiled && (step->inst.opcode == S_CBRANCH_VCCZ || step->inst.opcode == S_CBRANCH_VCCNZ))
        fault(wave, NO_LANE, "hazard on vcc: it must be written again, since VCCZ may be stale after %s",
              step_text(wave->machine, *spoiled));
    const CounterState *counter = &wave->counters[COUNTER_LDS];
    const bool loads_spoil = target_has(&wave->machine->target, ERRATUM_STALE_VCCZ);
    const bool is_loading = loads_spoil && wave->hazards->gcn.last_scalar_load > counter->retired;
    for (const RegRange *range = step->writes; range < step->writes + step->write_count; range++)
        if ((range->first & ~1) == REG_VCC) *spoiled = range->count < 2 || is_loading ? step : NULL;
    if (!loads_spoil || step->unit != UNIT_SMEM || !step->write_count) return;
    wave->hazards->gcn.last_scalar_load = counter->issued + 1;
    *spoiled = step;
}

void check_gcn_hazards(Wave *wave, const Step *step) {
    Hazards *hazards = wave->hazards;
    const IsaInst *inst = &step->inst;
    check_registers(wave, step);
    check_soft_clause(wave, step);
    check_vccz(wave, step);
    if (target_has(&wave->machine->target, ERRATUM_SHIFT_AMOUNT_REGISTER)) check_shift_amount(wave, inst);
    if ((inst->opcode == V_FMA_F64 || inst->opcode == V_FMAC_F64) &&
        is_recent(hazards, &hazards->gcn.double_product))
        require(wave, &hazards->gcn.double_product, 2, "the f64 multiplier");
    const bool sets = inst->opcode == S_SETREG_B32 || inst->opcode == S_SETREG_IMM32_B32;
    const bool is_gfx7 = wave->machine->generation == GEN_GFX7;
    const Touch *set = &hazards->gcn.set_register;
    if ((sets || inst->opcode == S_GETREG_B32) && is_recent(hazards, set) &&
        !((set->step->inst.control ^ inst->control) & 63))
        require(wave, set, sets && is_gfx7 ? 1 : 2, "a hardware register");

    hazards->clock += inst->opcode == S_NOP ? (inst->control & (is_gfx7 ? 7 : 15)) + 1 : 1;
    const Touch now = {step, hazards->clock, 0};
    FOR_REGS (reg, step->writes, step->write_count) hazards->writes[reg] = now;
    if (step_has(step, OPF_WRITES_EXEC)) hazards->writes[REG_EXEC] = now;
    if (sets) hazards->gcn.set_register = now;
    if (step_has(step, OPF_MATRIX) && inputs_of(step) == ELEMENT_F64) hazards->gcn.double_product = now;
    const unsigned slot = late_source(wave->machine, step);
    if (slot < ISA_MAX_SRCS && is_vector_reg(inst->src[slot]))
        for (unsigned i = 0; i < step->src_dwords[slot]; i++) hazards->gcn.late_reads[inst->src[slot] + i] = now;
}
