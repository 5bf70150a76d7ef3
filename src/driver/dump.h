// The code as text, for -print-after and -stop-after.
#pragma once

#include "mir/mir.h"

// The code that a pass has just worked on: the narrowest that is not NULL, or else the module.
typedef struct Subject {
    Function *function;
    MFunction *machine;
    const Settings *structured_for; // NULL unless structure_control_flow has just run on `function`
} Subject;

// With `marks_origins`, a module is its functions alone, and each instruction ends in a comment "; at N": it comes
// from the place N in the inputs (a Loc), or from none if that is zero. "uniform" or "divergent" follows if
// the instruction has a result: in structured IR by the uniformity analysis, and on virtual registers by the bank,
// so that there all that is kept for each lane counts as divergent.
void dump_subject(Text *out, const Module *module, Subject subject, bool marks_origins);
