// Text that llvm-mc assembles to the same sections. Instructions are decoded from the bytes that the other kinds of
// file hold, so the two cannot drift apart.
#include <inttypes.h>

#include "emit/lines.h"
#include "support/bitset.h"

enum { BYTES_PER_LINE = 16 };

typedef struct Printer {
    Text *out;
    const Object *object;
    const Target *target;
    const IsaDecoder *decoder;
    const Section *section;
    uint32_t next_reloc;
    Text operand; // stands for a branch target or a literal
} Printer;

static void print_name(Text *out, const char *name) {
    size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
    if (plain && !name[plain] && !strchr("0123456789$", name[0])) {
        text_puts(out, name);
        return;
    }
    text_putc(out, '"');
    for (; *name; name++) {
        if (*name == '"' || *name == '\\') text_putc(out, '\\');
        if (*name == '\n')
            text_puts(out, "\\n");
        else if ((uint8_t)*name < ' ' || *name == 0x7f)
            text_printf(out, "\\%03o", (unsigned)*name);
        else
            text_putc(out, *name);
    }
    text_putc(out, '"');
}

static void print_around(Text *out, const char *before, const char *name, const char *after) {
    text_puts(out, before);
    print_name(out, name);
    text_puts(out, after);
}

static void print_binding(Text *out, const ObjectSymbol *symbol) {
    if (!symbol->is_local) print_around(out, symbol->is_weak ? "\t.weak " : "\t.globl ", symbol->name, "\n");
    if (symbol->visibility != VISIBILITY_DEFAULT)
        print_around(out, symbol->visibility == VISIBILITY_HIDDEN ? "\t.hidden " : "\t.protected ", symbol->name,
                     "\n");
    if (symbol->section == SECTION_UNDEFINED) return;
    print_around(out, "\t.type ", symbol->name, symbol->is_function ? ",@function\n" : ",@object\n");
    print_around(out, "\t.size ", symbol->name, "");
    text_printf(out, ", %" PRIu64 "\n", symbol->size);
}

// The next relocation, if it lies before `end`.
static const Reloc *reloc_before(const Printer *printer, uint64_t end) {
    if (printer->next_reloc == printer->section->relocs.count) return NULL;
    const Reloc *reloc = &printer->section->relocs.items[printer->next_reloc];
    return reloc->offset < end ? reloc : NULL;
}

static const char *take_reloc(Printer *printer, const Reloc *reloc) {
    static const char *const suffixes[] = {[RELOC_ABS32_LO] = "@abs32@lo",
                                           [RELOC_ABS64] = "",
                                           [RELOC_ABS32] = "",
                                           [RELOC_GOTPCREL32_LO] = "@gotpcrel32@lo",
                                           [RELOC_GOTPCREL32_HI] = "@gotpcrel32@hi",
                                           [RELOC_REL32_LO] = "@rel32@lo",
                                           [RELOC_REL32_HI] = "@rel32@hi"};
    printer->next_reloc++;
    printer->operand.size = 0;
    print_around(&printer->operand, "", printer->object->symbols.items[reloc->symbol].name, suffixes[reloc->type]);
    if (reloc->addend) text_printf(&printer->operand, "%+" PRId64, reloc->addend);
    return text_string(&printer->operand);
}

static const char *label(Printer *printer, const ObjectSymbol *function, uint32_t word) {
    printer->operand.size = 0;
    text_printf(&printer->operand, ".L%" PRIx64, function->offset + (uint64_t)word * 4);
    return text_string(&printer->operand);
}

// The word that a branch goes to, or `count` if it is no branch within the function.
static uint32_t branch_target(const IsaInst *inst, uint32_t word, uint32_t count) {
    if (!(opcode_info[inst->opcode].flags & OPF_BRANCH)) return count;
    int64_t target = (int64_t)word + 1 + (int16_t)inst->control;
    return target >= 0 && target < count ? (uint32_t)target : count;
}

static unsigned decode(const Printer *printer, const ObjectSymbol *function, uint32_t word, IsaInst insts[2]) {
    const uint32_t *words = function->bytes;
    unsigned size = isa_decode(printer->decoder, words + word, function->size / 4 - word, insts);
    CHECK(printer->out->arena->failure, size);
    return size;
}

static void print_code(Printer *printer, const ObjectSymbol *function) {
    uint32_t count = (uint32_t)(function->size / 4);
    uint64_t *is_target = bitset_new(printer->out->arena, (size_t)count + 1);
    IsaInst insts[2];
    for (uint32_t word = 0, size; word < count; word += size) {
        size = decode(printer, function, word, insts);
        bitset_add(is_target, branch_target(insts, word, count));
    }
    uint32_t row = 0, images = 0;
    for (uint32_t word = 0, size; word < count; word += size) {
        size = decode(printer, function, word, insts);
        if (opcode_info[insts[0].opcode].format == FORMAT_MIMG)
            insts[0].control = (int32_t)function->code->image_controls.items[images++];
        if (bitset_has(is_target, word)) text_printf(printer->out, "%s:\n", label(printer, function, word));
        if (row < function->code->lines.count && function->code->lines.items[row].word <= word) {
            SourcePosition at = function->code->lines.items[row++].position;
            text_printf(printer->out, "\t.loc %u %u %u\n", at.file, at.line, at.column);
        } else if (!word && printer->object->debug_sections) {
            text_puts(printer->out, "\t.loc 1 0 0\n"); // or the last line of the function before would go on
        }
        const Reloc *reloc = reloc_before(printer, function->offset + (uint64_t)(word + size) * 4);
        uint32_t target = branch_target(insts, word, count);
        const char *symbol = reloc            ? take_reloc(printer, reloc)
                             : target < count ? label(printer, function, target)
                                              : NULL;
        text_putc(printer->out, '\t');
        if (insts[1].opcode != OPCODE_NONE)
            isa_print_dual(printer->out, printer->target, &insts[0], &insts[1]);
        else
            isa_print(printer->out, printer->target, &insts[0], symbol);
        text_putc(printer->out, '\n');
    }
}

static void print_bytes(Text *out, const uint8_t *bytes, uint64_t from, uint64_t to) {
    if (!bytes) {
        if (from < to) text_printf(out, "\t.zero %" PRIu64 "\n", to - from);
        return;
    }
    for (uint64_t i = from; i < to; i++) {
        text_printf(out, (i - from) % BYTES_PER_LINE ? ",%u" : "\t.byte %u", bytes[i]);
        if ((i + 1 - from) % BYTES_PER_LINE == 0 || i + 1 == to) text_putc(out, '\n');
    }
}

static void print_data(Printer *printer, const ObjectSymbol *variable) {
    uint64_t done = 0;
    for (const Reloc *reloc; (reloc = reloc_before(printer, variable->offset + variable->size));) {
        bool is_wide = reloc->type == RELOC_ABS64;
        print_bytes(printer->out, variable->bytes, done, reloc->offset - variable->offset);
        text_printf(printer->out, "\t%s %s\n", is_wide ? ".quad" : ".long", take_reloc(printer, reloc));
        done = reloc->offset - variable->offset + (is_wide ? 8 : 4);
    }
    print_bytes(printer->out, variable->bytes, done, variable->size);
}

static void print_section(Printer *printer, SectionId id) {
    const Object *object = printer->object;
    const Section *section = printer->section = &object->sections[id];
    if (!section->size && !section->symbols.count) return;
    text_printf(printer->out, "\n\t.section %s,\"a%s%s\",@%s\n", section->name, section->is_writable ? "w" : "",
                section->is_code ? "x" : "", id == SECTION_BSS ? "nobits" : "progbits");
    // The assembler makes each descriptor's symbol and relocation itself.
    uint32_t descriptors = printer->next_reloc = id == SECTION_RODATA ? object->kernels.count : 0;
    for (uint32_t i = 0; i < section->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.items[section->symbols.items[i]];
        text_printf(printer->out, "\t.p2align %u\n", symbol->align_log2);
        if (i < descriptors) {
            print_around(printer->out, "\t.amdhsa_kernel ", symbol->source->name, "\n");
            print_descriptor(printer->out, printer->target, object->kernels.items[i]);
            text_puts(printer->out, "\t.end_amdhsa_kernel\n");
            continue;
        }
        ObjectSymbol declared = *symbol;
        declared.visibility = symbol->source->visibility; // the assembler protects kernels, after their descriptors
        print_binding(printer->out, &declared);
        print_around(printer->out, "", symbol->name, ":\n");
        if (section->is_code)
            print_code(printer, symbol);
        else
            print_data(printer, symbol);
    }
    if (section->is_code)
        text_printf(printer->out, "\t.fill %" PRIu64 ", 4, 0x%x\n", (section->size - object->code_end) / 4,
                    object->filler);
}

static void print_other_symbols(Text *out, const Object *object) {
    VEC_FOR (symbol, object->symbols) {
        if (symbol->section == SECTION_UNDEFINED) {
            print_binding(out, symbol);
        } else if (symbol->source->kind == SYMBOL_ALIAS) {
            const Alias *alias = (const Alias *)symbol->source;
            print_binding(out, symbol);
            print_around(out, "\t.set ", symbol->name, ", ");
            print_name(out, alias->target->name);
            text_printf(out, "%+" PRId64 "\n", alias->offset);
        }
    }
}

static void print_source_files(Text *out, const Module *module) {
    for (uint32_t i = 0; i < module->source_files.count; i++) {
        text_printf(out, "\t.file %u \"", i + 1);
        for (const uint8_t *at = (const uint8_t *)module->source_files.items[i]; *at; at++)
            text_printf(out, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\%03o" : "%c", *at);
        text_puts(out, "\"\n");
    }
}

// The assembler fills .debug_line, from .file and .loc.
static void print_debug_sections(Text *out, const DebugSection *sections) {
    for (DebugSectionId id = 0; id < DEBUG_SECTION_COUNT; id++) {
        const DebugSection *section = &sections[id];
        text_printf(out, "\n\t.section %s,\"\",@progbits\n.L%s:\n", section->name, section->name);
        if (id == DEBUG_LINE) continue;
        const uint8_t *bytes = (const uint8_t *)section->bytes.data;
        uint64_t done = 0;
        VEC_FOR (reloc, section->relocs) {
            print_bytes(out, bytes, done, reloc->offset);
            if (reloc->symbol == DEBUG_CODE)
                text_printf(out, "\t.quad .text%+" PRId64 "\n", reloc->addend);
            else
                text_printf(out, "\t.long .L%s\n", sections[reloc->symbol].name);
            done = reloc->offset + (reloc->type == RELOC_ABS64 ? 8 : 4);
        }
        print_bytes(out, bytes, done, section->bytes.size);
    }
}

void write_assembly(Text *out, const Object *object) {
    static const SectionId order[] = {SECTION_TEXT, SECTION_RODATA, SECTION_RELRO, SECTION_DATA, SECTION_BSS};
    const Target *target = &object->settings->target;
    Printer printer = {.out = out, .object = object, .target = target, .operand = {.arena = object->arena}};
    printer.decoder = isa_decoder_new(object->arena, target);
    text_printf(out, "\t.amdgcn_target \"%s\"\n\t.amdhsa_code_object_version %u\n",
                target_id(target, object->arena), object->settings->code_object_version);
    if (object->debug_sections) print_source_files(out, object->module);
    for (size_t i = 0; i < COUNT_OF(order); i++) print_section(&printer, order[i]);
    print_other_symbols(out, object);
    if (object->debug_sections) print_debug_sections(out, object->debug_sections);
    text_puts(out, "\n\t.amdgpu_metadata\n---");
    print_metadata(out, object->module, &object->settings->target, &object->kernels);
    text_puts(out, "\n...\n\t.end_amdgpu_metadata\n");
}
