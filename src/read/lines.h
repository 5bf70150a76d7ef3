// Gathers the source positions that !dbg gives to instructions. Whatever is malformed gives no position.
#pragma once

#include "read/reader.h"

// A number for SourcePosition.file, the same for equal paths. Zero if these spell no path.
uint32_t lines_add_file(Reader *reader, Name directory, Name name);
// Its file is zero if any of these is out of range.
SourcePosition lines_position(uint32_t file, uint64_t line, uint64_t column);

// For an instruction without a position, and at the end of a function.
static inline void lines_break(Reader *reader) {
    reader->extends_line = false;
}

// Gives the position of the instruction before to this one, unless that had none.
static inline bool lines_extend(Reader *reader, Loc loc) {
    if (reader->extends_line) VEC_LAST(reader->lines).last = loc;
    return reader->extends_line;
}

static inline void lines_add(Reader *reader, Loc loc, SourcePosition position) {
    if (reader->extends_line && memcmp(&VEC_LAST(reader->lines).position, &position, sizeof position) == 0)
        VEC_LAST(reader->lines).last = loc;
    else if (position.file)
        VEC_PUSH(reader->scratch, reader->lines, (SourceLine){loc, loc, position});
    reader->extends_line = position.file;
}

// Makes the module's table from all that was added.
void lines_finish(Reader *reader);
