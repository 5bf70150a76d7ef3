// The order of the optimizer's steps. Input that is optimized already costs one round of each.
#include "opt/opt.h"

#include "opt/passes.h"

// These bound the time that a function can take, whatever chances each round opens.
enum { MAX_SCALAR_ROUNDS = 6, MAX_UNROLLED_DEPTH = 5 };

static bool is_enabled(const Function *function, const Settings *settings) {
    return settings->opt_level > 0 && !function->attributes.optimize_none;
}

static bool end_step(Function *function, ArenaMark mark, bool changed) {
    if (function->scratch != function->arena) arena_rewind(function->scratch, mark);
    return changed;
}

static bool run(bool (*step)(Function *), Function *function) {
    ArenaMark mark = arena_mark(function->scratch);
    return end_step(function, mark, step(function));
}

static bool run_for(bool (*step)(Function *, const Target *), Function *function, const Settings *settings) {
    ArenaMark mark = arena_mark(function->scratch);
    return end_step(function, mark, step(function, &settings->target));
}

// Returns whether it made selects, which may simplify.
static bool reshape_cfg(Function *function) {
    if (function->blocks.count == 1) return false;
    run(clean_cfg, function);
    if (!run(convert_ifs, function)) return false;
    run(clean_cfg, function);
    return true;
}

static void run_scalar_rounds(Function *function) {
    for (unsigned round = 1;; round++) {
        bool found_more = run(simplify, function);
        if (round == MAX_SCALAR_ROUNDS) return;
        found_more |= run(promote_allocas, function);
        found_more |= reshape_cfg(function);
        if (!found_more) return;
    }
}

void opt_scalar(Function *function, const Settings *settings) {
    if (!is_enabled(function, settings)) return;
    // Input with allocas to promote is unoptimized, and rotating its loops now saves a round later.
    if (run(promote_allocas, function) && function->blocks.count > 1) {
        run(clean_cfg, function);
        run(rotate_loops, function);
    }
    run_scalar_rounds(function);
    if (run(infer_address_spaces, function)) ir_remove_dead_code(function);
}

static void optimize_loops(Function *function, const Settings *settings) {
    if (run(rotate_loops, function)) run_scalar_rounds(function);
    run(hoist_invariants, function);
    if (settings->opt_level < 2) return;
    for (unsigned depth = 0; depth < MAX_UNROLLED_DEPTH && run(unroll_fully, function); depth++) {
        run(clean_cfg, function);
        run_scalar_rounds(function);
    }
    if (!run(unroll_partly, function)) return;
    run(clean_cfg, function);
    run_scalar_rounds(function);
}

void opt_loops(Function *function, const Settings *settings) {
    if (!is_enabled(function, settings)) return;
    ir_analyze_cfg(function);
    if (function->loops.count && !function->is_irreducible) optimize_loops(function, settings);
    if (run(promote_arrays, function)) run(simplify, function);
}

void opt_memory(Function *function, const Settings *settings) {
    if (!is_enabled(function, settings)) return;
    bool changed = run_for(split_addresses, function, settings);
    if (run(merge_guards, function)) run(clean_cfg, function);
    if (!run(mark_accesses, function)) return;
    changed |= run(forward_memory, function);
    changed |= run(merge_accesses, function);
    if (changed) ir_remove_dead_code(function);
    if (target_has(&settings->target, FEATURE_PACKED_F32)) run(pair_floats, function);
    run_for(combine_atomics, function, settings);
    run(sink_into_branches, function);
    run(hoist_invariants, function);
}

void opt_tidy(Function *function, const Settings *settings) {
    if (!is_enabled(function, settings)) return;
    if (run_for(simplify_legal, function, settings)) run(clean_cfg, function);
    run(hoist_invariants, function);
    run(recompute_offsets, function);
    run(split_costly_edges, function);
}
