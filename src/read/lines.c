#include "read/lines.h"

#include <stdlib.h>

#include "support/text.h"

enum { MAX_PATH_BYTES = 4096 };

static bool is_absolute(Name path) {
    return path.data[0] == '/' || path.data[0] == '\\' || (path.length > 1 && path.data[1] == ':');
}

uint32_t lines_add_file(Reader *reader, Name directory, Name name) {
    if (!name.length || name.length + directory.length > MAX_PATH_BYTES) return 0;
    Text text = {.arena = reader->scratch};
    if (directory.length && !is_absolute(name)) {
        text_append(&text, directory.data, directory.length);
        if (directory.data[directory.length - 1] != '/') text_putc(&text, '/');
    }
    text_append(&text, name.data, name.length);
    Name path = {text.data, text.size};
    if (memchr(path.data, 0, path.length)) return 0;

    Module *module = reader->module;
    member_lock(reader->member);
    uint32_t **slot = (uint32_t **)names_slot(reader->scratch, &reader->lead->file_numbers, path);
    if (!*slot) {
        VEC_PUSH(reader->kept, module->source_files, reader_keep(reader, path));
        *slot = arena_copy(reader->scratch, &module->source_files.count, sizeof **slot);
    }
    uint32_t number = **slot;
    member_unlock(reader->member);
    return number;
}

SourcePosition lines_position(uint32_t file, uint64_t line, uint64_t column) {
    if (line > UINT32_MAX || column > UINT16_MAX) return (SourcePosition){0};
    return (SourcePosition){file, (uint32_t)line, (uint32_t)column};
}

static int compare_lines(const void *a, const void *b) {
    const SourceLine *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

// Numbers the files in the order of the lines, not that in which threads met them.
static void renumber_files(Reader *reader, SourceLine *lines, uint32_t count) {
    Module *module = reader->module;
    uint32_t *numbers = NEW_ARRAY(reader->scratch, uint32_t, module->source_files.count + 1);
    const char **paths = (const char **)arena_copy(reader->scratch, (void *)module->source_files.items,
                                                   module->source_files.count * sizeof *paths);
    module->source_files.count = 0;
    for (SourceLine *line = lines; line < lines + count; line++) {
        uint32_t file = line->position.file;
        if (!numbers[file]) {
            module->source_files.items[module->source_files.count++] = paths[file - 1];
            numbers[file] = module->source_files.count;
        }
        line->position.file = numbers[file];
    }
}

void lines_finish(Reader *reader) {
    Module *module = reader->module;
    uint32_t count = reader->lines.count, sorted = 1;
    if (!count) return;
    // Functions are read in the order in which they are needed.
    SourceLine *lines = arena_copy(module->arena, reader->lines.items, count * sizeof *lines);
    while (sorted < count && lines[sorted - 1].first <= lines[sorted].first) sorted++;
    if (sorted < count) qsort(lines, count, sizeof *lines, compare_lines);
    renumber_files(reader, lines, count);
    module->source_lines = lines;
    module->source_line_count = count;
}
