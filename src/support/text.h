// A growable run of bytes: printed text or a file image.
#pragma once

#include "support/arena.h"

// Zero but for `arena` is empty. The bytes are not zero-terminated.
typedef struct Text {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Text;

// Makes room for more than `extra` further bytes.
void text_grow(Text *text, size_t extra);

// Appends `size` uninitialized bytes and returns them.
static inline char *text_extend(Text *text, size_t size) {
    if (UNLIKELY(size >= text->capacity - text->size)) text_grow(text, size);
    text->size += size;
    return text->data + text->size - size;
}

static inline void text_append(Text *text, const void *data, size_t size) {
    if (size) memcpy(text_extend(text, size), data, size);
}

static inline void text_puts(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

static inline void text_putc(Text *text, char character) {
    *text_extend(text, 1) = character;
}

void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
// The contents with a terminating zero, valid until the next append.
const char *text_string(Text *text);
