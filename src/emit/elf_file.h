// What relocatable and linked ELF files share. Sections are declared first, then placed, and then filled in.
// Structures are copied as the host has them, so the host must be little-endian.
#pragma once

#include <elf.h>

#include "emit/lines.h"

enum { ELF_MAX_SECTIONS = 24, ELF_PAGE_BYTES = 4096 };

typedef struct ElfFile {
    const Object *object;
    Text *out;
    Elf64_Shdr sections[ELF_MAX_SECTIONS];
    const void *contents[ELF_MAX_SECTIONS]; // copied in by elf_write; NULL for what is filled in later
    unsigned section_count;
    unsigned index_of[SECTION_COUNT + 1];    // by SectionId; zero if absent
    unsigned debug_index_of[DEBUG_CODE + 1]; // by DebugSectionId
    unsigned section_symbols;                // so many of those get a symbol, at one more than their DebugSectionId
    Text section_names, symbol_names;
    unsigned note;
    Text note_frame;       // the note without the kernels' entries
    size_t kernels_offset; // where those belong
    unsigned symbol_table;
    uint32_t *symbol_index; // for each ObjectSymbol, its place in .symtab
} ElfFile;

void elf_start(ElfFile *file, Text *out, const Object *object);
// Returns the section's index.
unsigned elf_add_section(ElfFile *file, const char *name, uint32_t type, uint64_t flags, uint64_t align,
                         const void *contents, uint64_t size);
// Does nothing for a section without symbols.
void elf_add_object_section(ElfFile *file, SectionId id);
unsigned elf_add_note(ElfFile *file);
// Does nothing for an object without line tables. They follow all sections that are loaded.
void elf_add_debug_sections(ElfFile *file);
// Adds .symtab and the string tables, which must be the last sections.
void elf_add_symbol_table(ElfFile *file);

// Gives the sections their offsets in order, after room for the program headers. If there are any, sections also
// get addresses, and a change of permissions starts a new page.
void elf_place_sections(ElfFile *file, unsigned segment_count);
// Writes the headers, the sections' contents without relocations applied, and .symtab.
void elf_write(ElfFile *file, unsigned type, const Elf64_Phdr *segments, unsigned segment_count);

uint64_t elf_symbol_address(const ElfFile *file, const ObjectSymbol *symbol);
Elf64_Sym elf_symbol(const ElfFile *file, const ObjectSymbol *symbol, uint32_t name);
// Copies bytes into a section of the written file.
void elf_store(const ElfFile *file, unsigned section, uint64_t offset, const void *bytes, size_t size);
// Appends to a string table, and returns the offset.
uint32_t elf_add_string(Text *table, const char *string);
