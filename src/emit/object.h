// A module laid out in sections, with symbols and relocations: what all three kinds of file are written from.
#pragma once

#include "emit/code.h"
#include "emit/kernel.h"

// In the order of their addresses.
typedef enum SectionId {
    SECTION_RODATA,
    SECTION_TEXT,
    SECTION_RELRO, // constants that hold addresses
    SECTION_DATA,
    SECTION_BSS,
    SECTION_COUNT,
    SECTION_UNDEFINED = SECTION_COUNT,
} SectionId;

typedef enum RelocType {
    RELOC_ABS32_LO = 1,
    RELOC_ABS64 = 3,
    RELOC_REL64 = 5,
    RELOC_ABS32 = 6,
    RELOC_GOTPCREL32_LO = 8,
    RELOC_GOTPCREL32_HI = 9,
    RELOC_REL32_LO = 10,
    RELOC_REL32_HI = 11,
    RELOC_RELATIVE64 = 13,
} RelocType;

typedef struct Reloc {
    uint64_t offset;
    int64_t addend;
    uint32_t symbol; // an index into Object.symbols
    RelocType type;
} Reloc;

typedef struct Section {
    const char *name;
    bool is_writable, is_code;
    uint8_t align_log2;
    uint64_t size;
    U32Vec symbols;    // those that own its bytes, by offset
    VEC(Reloc) relocs; // by offset
} Section;

typedef struct ObjectSymbol {
    const char *name;
    const Symbol *source; // of a descriptor: its kernel
    SectionId section;
    uint64_t offset, size;
    const void *bytes;        // NULL if all zero
    const FunctionCode *code; // NULL for all but a defined function
    uint8_t align_log2;
    Visibility visibility;
    bool is_function, is_local, is_weak;
} ObjectSymbol;

typedef struct Object {
    const Module *module;
    const Settings *settings;
    Arena *arena;
    Team *team;
    Section sections[SECTION_COUNT];
    VEC(ObjectSymbol) symbols;
    KernelVec kernels; // their descriptors are the first symbols of .rodata, in this order
    // The instruction cache reads ahead, so the code is followed by filler up to the end of .text.
    uint64_t code_end;
    uint32_t filler;
    const struct DebugSection *debug_sections; // NULL if there are no line tables
} Object;

// The symbol that a loop at `index` should start to fetch.
static inline const ObjectSymbol *symbol_ahead(const Object *object, uint32_t index) {
    return &object->symbols.items[MIN(index + SYMBOLS_AHEAD, object->symbols.count - 1)];
}

// The word that pads between functions.
uint32_t nop_word(const Target *target);

void write_relocatable(Text *out, const Object *object);
void write_code_object(Text *out, const Object *object);
void write_assembly(Text *out, const Object *object);
