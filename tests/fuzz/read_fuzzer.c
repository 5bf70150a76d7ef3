// A libFuzzer target for both readers and the linker. The first bytes of an input decide whether it is text or
// bitcode, so the seeds decide which reader a run explores. README.md here says how to run it.
#include <stdio.h>
#include <stdlib.h>

#include "ir/print.h"
#include "ir/verify.h"
#include "read/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct Run {
    Member member;
    Team team;
    bool was_accepted;
} Run;

static void read_and_check(Run *run, const Source *sources, size_t count) {
    Module module;
    read_module(&module, sources, count, &run->team);
    run->was_accepted = true;
    // Nothing that the module keeps may lie in the scratch arena.
    arena_reset(&run->member.scratch);
    VEC_FOR (symbol, module.symbols) {
        Function *function = symbol_function(*symbol);
        if (!function) continue;
        function->cfg_is_analyzed = false;
        ir_verify(function);
    }
    ir_print_module(&(Text){.arena = &run->member.scratch}, &module);
}

// Bad input must fail as such, with a place inside the input.
static void check_failure(const Run *run, const Source *sources, size_t count) {
    const Failure *failure = &run->member.failure;
    if (failure->kind == FAILURE_MEMORY) return;
    for (size_t i = 0; i < count && !run->was_accepted && failure->kind != FAILURE_INTERNAL; i++) {
        if (failure->loc < sources[i].first_loc || failure->loc > sources[i].first_loc + sources[i].size) continue;
        read_locate(&sources[i], failure->loc);
        return;
    }
    (void)fprintf(stderr, "at %u: %s\n", failure->loc, failure->message);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // An input of odd length is also linked with itself as a library. Bitcode ignores what follows its end.
    const Source sources[] = {{(const char *)data, size, 1, false},
                              {(const char *)data, size, (Loc)size + 2, true}};
    static Run run;
    Member *member = &run.member;
    run = (Run){.member = {.team = &run.team,
                           .bodies.failure = &member->failure,
                           .kept.failure = &member->failure,
                           .scratch.failure = &member->failure},
                .team = team_of(member, 1)};
    if (setjmp(member->failure.jump) == 0)
        read_and_check(&run, sources, 1 + size % 2);
    else
        check_failure(&run, sources, 1 + size % 2);
    arena_reset(&member->kept);
    arena_reset(&member->bodies);
    arena_reset(&member->scratch);
    return 0;
}
