#include "support/failure.h"

#include <stdarg.h>
#include <stdio.h>

void fail(Failure *failure, FailureKind kind, Loc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->kind = kind;
    failure->loc = loc;
    longjmp(failure->jump, 1);
}

void fail_like(Failure *failure, const Failure *earlier) {
    memmove(failure->message, earlier->message, sizeof failure->message);
    failure->kind = earlier->kind;
    failure->loc = earlier->loc;
    longjmp(failure->jump, 1);
}
