// Failure is one longjmp to the thread's entry, so only arenas may own resources.
#pragma once

#include <setjmp.h>

#include "support/base.h"

// One plus a byte offset into the inputs laid end to end; the driver turns it into file, line and column.
typedef uint32_t Loc;
#define LOC_NONE ((Loc)0)

typedef enum FailureKind {
    FAILURE_INPUT = 1,   // the input is malformed
    FAILURE_UNSUPPORTED, // the input is valid, but wavec cannot compile it
    FAILURE_MEMORY,
    FAILURE_INTERNAL, // a fault in wavec
} FailureKind;

typedef struct Failure {
    jmp_buf jump;
    FailureKind kind;
    Loc loc;
    char message[512];
} Failure;

_Noreturn void fail(Failure *failure, FailureKind kind, Loc loc, const char *format, ...) PRINTF_LIKE(4);

// With the kind, place and message of `earlier`, which may be `failure` itself.
_Noreturn void fail_like(Failure *failure, const Failure *earlier);

// Stands in for assert, which would take the host process down.
#define CHECK(failure, condition)                                                                                  \
    (UNLIKELY(!(condition))                                                                                        \
         ? fail((failure), FAILURE_INTERNAL, LOC_NONE, "internal error in %s: %s", __func__, #condition)           \
         : (void)0)
