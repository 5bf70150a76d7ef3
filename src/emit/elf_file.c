#include "emit/elf_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ELF structures and code are copied as they are");

enum { MACHINE_AMDGPU = 224, OS_ABI_HSA = 64, NOTE_METADATA = 32, XNACK_SHIFT = 8, SRAMECC_SHIFT = 10 };
enum { GENERIC_VERSION = 1 << 24 };

uint32_t elf_add_string(Text *table, const char *string) {
    size_t offset = table->size;
    text_append(table, string, strlen(string) + 1);
    return (uint32_t)offset;
}

void elf_start(ElfFile *file, Text *out, const Object *object) {
    *file = (ElfFile){.object = object, .out = out, .section_count = 1};
    file->section_names.arena = file->symbol_names.arena = object->arena;
    elf_add_string(&file->section_names, "");
    elf_add_string(&file->symbol_names, "");
}

static uint64_t entry_size(uint32_t type) {
    switch (type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM: return sizeof(Elf64_Sym);
    case SHT_RELA: return sizeof(Elf64_Rela);
    case SHT_DYNAMIC: return sizeof(Elf64_Dyn);
    case SHT_HASH: return sizeof(uint32_t);
    default: return 0;
    }
}

unsigned elf_add_section(ElfFile *file, const char *name, uint32_t type, uint64_t flags, uint64_t align,
                         const void *contents, uint64_t size) {
    CHECK(file->object->arena->failure, file->section_count < ELF_MAX_SECTIONS);
    file->contents[file->section_count] = contents;
    file->sections[file->section_count] = (Elf64_Shdr){.sh_name = elf_add_string(&file->section_names, name),
                                                       .sh_type = type,
                                                       .sh_flags = flags,
                                                       .sh_size = size,
                                                       .sh_addralign = align,
                                                       .sh_entsize = entry_size(type)};
    return file->section_count++;
}

void elf_add_object_section(ElfFile *file, SectionId id) {
    const Section *section = &file->object->sections[id];
    if (!section->symbols.count && !section->size) return;
    uint64_t flags = SHF_ALLOC | (section->is_writable ? SHF_WRITE : 0) | (section->is_code ? SHF_EXECINSTR : 0);
    file->index_of[id] = elf_add_section(file, section->name, id == SECTION_BSS ? SHT_NOBITS : SHT_PROGBITS, flags,
                                         UINT64_C(1) << section->align_log2, NULL, section->size);
}

unsigned elf_add_note(ElfFile *file) {
    static const char owner[8] = "AMDGPU";
    const Object *object = file->object;
    Text *frame = &file->note_frame;
    frame->arena = object->arena;
    text_extend(frame, sizeof(Elf64_Nhdr));
    text_append(frame, owner, sizeof owner);
    size_t start = frame->size;
    file->kernels_offset =
        pack_module_metadata(frame, object->module, &object->settings->target, object->kernels.count);
    size_t size = frame->size;
    VEC_FOR (kernel, object->kernels) size += (*kernel)->metadata_bytes;
    Elf64_Nhdr header = {sizeof "AMDGPU", (uint32_t)(size - start), NOTE_METADATA};
    memcpy(frame->data, &header, sizeof header);
    return file->note = elf_add_section(file, ".note", SHT_NOTE, SHF_ALLOC, 4, NULL, align_up(size, 4));
}

void elf_add_debug_sections(ElfFile *file) {
    const DebugSection *sections = file->object->debug_sections;
    if (!sections) return;
    for (DebugSectionId id = 0; id < DEBUG_SECTION_COUNT; id++)
        file->debug_index_of[id] = elf_add_section(file, sections[id].name, SHT_PROGBITS, 0, 1,
                                                   sections[id].bytes.data, sections[id].bytes.size);
    file->debug_index_of[DEBUG_CODE] = file->index_of[SECTION_TEXT];
}

void elf_add_symbol_table(ElfFile *file) {
    const Object *object = file->object;
    uint32_t count = object->symbols.count;
    uint32_t first_local = 1 + file->section_symbols, first_global = first_local;
    VEC_FOR (symbol, object->symbols) first_global += symbol->is_local;
    file->symbol_index = NEW_UNINITIALIZED(object->arena, uint32_t, count);
    for (uint32_t i = 0, next_local = first_local, next_global = first_global; i < count; i++) {
        file->symbol_index[i] = object->symbols.items[i].is_local ? next_local++ : next_global++;
        prefetch(symbol_ahead(object, i)->name, 0);
        elf_add_string(&file->symbol_names, object->symbols.items[i].name);
    }

    file->symbol_table =
        elf_add_section(file, ".symtab", SHT_SYMTAB, 0, 8, NULL, ((size_t)first_local + count) * sizeof(Elf64_Sym));
    file->sections[file->symbol_table].sh_info = first_global;
    file->sections[file->symbol_table].sh_link =
        elf_add_section(file, ".strtab", SHT_STRTAB, 0, 1, file->symbol_names.data, file->symbol_names.size);
    unsigned names = elf_add_section(file, ".shstrtab", SHT_STRTAB, 0, 1, NULL, 0);
    file->contents[names] = file->section_names.data;
    file->sections[names].sh_size = file->section_names.size;
}

void elf_place_sections(ElfFile *file, unsigned segment_count) {
    uint64_t offset = sizeof(Elf64_Ehdr) + segment_count * sizeof(Elf64_Phdr);
    uint64_t address_bias = 0; // a multiple of the page size, so the file needs no padding between segments
    uint64_t permissions = 0;
    for (Elf64_Shdr *section = file->sections + 1; section < file->sections + file->section_count; section++) {
        section->sh_offset = align_up(offset, section->sh_addralign);
        if (segment_count && section->sh_flags & SHF_ALLOC) {
            if (permissions != (section->sh_flags & (SHF_WRITE | SHF_EXECINSTR))) {
                uint64_t align = ELF_PAGE_BYTES;
                for (unsigned i = 1; i < file->section_count; i++)
                    align = MAX(align, file->sections[i].sh_addralign);
                address_bias += align;
            }
            permissions = section->sh_flags & (SHF_WRITE | SHF_EXECINSTR);
            section->sh_addr = section->sh_offset + address_bias;
        }
        if (section->sh_type != SHT_NOBITS) offset = section->sh_offset + section->sh_size;
    }
}

uint64_t elf_symbol_address(const ElfFile *file, const ObjectSymbol *symbol) {
    return file->sections[file->index_of[symbol->section]].sh_addr + symbol->offset;
}

Elf64_Sym elf_symbol(const ElfFile *file, const ObjectSymbol *symbol, uint32_t name) {
    static const uint8_t visibilities[] = {[VISIBILITY_DEFAULT] = STV_DEFAULT,
                                           [VISIBILITY_HIDDEN] = STV_HIDDEN,
                                           [VISIBILITY_PROTECTED] = STV_PROTECTED};
    unsigned binding = symbol->is_local ? STB_LOCAL : symbol->is_weak ? STB_WEAK : STB_GLOBAL;
    unsigned type = symbol->section == SECTION_UNDEFINED ? STT_NOTYPE : symbol->is_function ? STT_FUNC : STT_OBJECT;
    return (Elf64_Sym){.st_name = name,
                       .st_info = (uint8_t)ELF64_ST_INFO(binding, type),
                       .st_other = visibilities[symbol->visibility],
                       .st_shndx = (uint16_t)file->index_of[symbol->section],
                       .st_value = elf_symbol_address(file, symbol),
                       .st_size = symbol->size};
}

void elf_store(const ElfFile *file, unsigned section, uint64_t offset, const void *bytes, size_t size) {
    memcpy(file->out->data + file->sections[section].sh_offset + offset, bytes, size);
}

static void write_note(const ElfFile *file) {
    const Text *frame = &file->note_frame;
    uint64_t offset = file->kernels_offset;
    elf_store(file, file->note, 0, frame->data, offset);
    const KernelVec *kernels = &file->object->kernels;
    for (uint32_t i = 0; i < kernels->count; i++) {
        const Kernel *kernel = kernels->items[i],
                     *ahead = kernels->items[MIN(i + SYMBOLS_AHEAD, kernels->count - 1)];
        prefetch_bytes(ahead->metadata, ahead->metadata_bytes);
        elf_store(file, file->note, offset, kernel->metadata, kernel->metadata_bytes);
        offset += kernel->metadata_bytes;
    }
    elf_store(file, file->note, offset, frame->data + file->kernels_offset, frame->size - file->kernels_offset);
}

static void fill_words(const ElfFile *file, uint64_t from, uint64_t to, uint32_t word) {
    char *text = file->out->data + file->sections[file->index_of[SECTION_TEXT]].sh_offset;
    for (; from < to; from += sizeof word) memcpy(text + from, &word, sizeof word);
}

static void write_object_sections(const ElfFile *file) {
    const Object *object = file->object;
    uint32_t nop = nop_word(&object->settings->target);
    for (SectionId id = 0; id < SECTION_BSS; id++) {
        uint64_t end = 0;
        VEC_FOR (index, object->sections[id].symbols) {
            prefetch(symbol_ahead(object, *index)->bytes, 0);
            const ObjectSymbol *symbol = &object->symbols.items[*index];
            if (id == SECTION_TEXT) fill_words(file, end, symbol->offset, nop);
            if (symbol->bytes) elf_store(file, file->index_of[id], symbol->offset, symbol->bytes, symbol->size);
            end = symbol->offset + symbol->size;
        }
    }
    fill_words(file, object->code_end, object->sections[SECTION_TEXT].size, object->filler);
}

static void write_symbol_table(const ElfFile *file) {
    for (unsigned id = 0; id < file->section_symbols; id++) {
        Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                           .st_shndx = (uint16_t)file->debug_index_of[id]};
        elf_store(file, file->symbol_table, (id + 1) * sizeof entry, &entry, sizeof entry);
    }
    uint32_t name = 1;
    for (uint32_t i = 0; i < file->object->symbols.count; i++) {
        const ObjectSymbol *symbol = &file->object->symbols.items[i];
        Elf64_Sym entry = elf_symbol(file, symbol, name);
        elf_store(file, file->symbol_table, file->symbol_index[i] * sizeof entry, &entry, sizeof entry);
        name += (uint32_t)strlen(file->symbol_names.data + name) + 1;
    }
}

static void write_plain_sections(const ElfFile *file) {
    for (unsigned i = 1; i < file->section_count; i++)
        if (file->contents[i]) elf_store(file, i, 0, file->contents[i], file->sections[i].sh_size);
}

// Threads share the writing of a large file, most of whose cost is the first touch of its memory.
enum { SLICE_BYTES = 512 << 10 };

typedef struct Writing {
    const ElfFile *file;
    atomic_size_t next;
} Writing;

static void clear_slices(Member *member, void *context) {
    (void)member;
    Writing *writing = context;
    const Text *out = writing->file->out;
    for (size_t start; (start = atomic_fetch_add(&writing->next, SLICE_BYTES)) < out->size;)
        memset(out->data + start, 0, MIN(out->size - start, SLICE_BYTES));
}

static void write_parts(Member *member, void *context) {
    static void (*const parts[])(const ElfFile *) = {write_note, write_object_sections, write_symbol_table,
                                                     write_plain_sections};
    (void)member;
    Writing *writing = context;
    for (size_t index; (index = atomic_fetch_add(&writing->next, 1)) < COUNT_OF(parts);)
        parts[index](writing->file);
}

// Two bits for each switch: absent, any, off, on.
static uint32_t header_flags(const Target *target) {
    uint32_t flags = target->chip->elf_machine;
    if (target_has(target, FEATURE_XNACK)) flags |= (target->xnack + 1U) << XNACK_SHIFT;
    if (target_has(target, FEATURE_SRAMECC)) flags |= (target->sramecc + 1U) << SRAMECC_SHIFT;
    return target_has(target, FEATURE_GENERIC) ? flags | GENERIC_VERSION : flags;
}

void elf_write(ElfFile *file, unsigned type, const Elf64_Phdr *segments, unsigned segment_count) {
    const Settings *settings = file->object->settings;
    const Elf64_Shdr *last = &file->sections[file->section_count - 1];
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, OS_ABI_HSA,
                    (uint8_t)(settings->code_object_version - 2)},
        .e_type = (uint16_t)type,
        .e_machine = MACHINE_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = segment_count ? sizeof header : 0,
        .e_shoff = align_up(last->sh_offset + last->sh_size, 8),
        .e_flags = header_flags(&settings->target),
        .e_ehsize = sizeof header,
        .e_phentsize = segment_count ? sizeof(Elf64_Phdr) : 0,
        .e_phnum = (uint16_t)segment_count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)file->section_count,
        .e_shstrndx = (uint16_t)(file->section_count - 1),
    };
    size_t table_size = file->section_count * sizeof(Elf64_Shdr);
    char *image = text_extend(file->out, header.e_shoff + table_size);
    size_t threads = file->out->size / SLICE_BYTES;
    team_run_or_fail(file->object->team, threads, clear_slices, &(Writing){.file = file});
    team_run_or_fail(file->object->team, threads, write_parts, &(Writing){.file = file});
    memcpy(image, &header, sizeof header);
    if (segment_count) memcpy(image + header.e_phoff, segments, segment_count * sizeof(Elf64_Phdr));
    memcpy(image + header.e_shoff, file->sections, table_size);
}
