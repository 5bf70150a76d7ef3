#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

// What a text leaves behind stays in the arena, while pages that it never reaches cost nothing. So a long one takes
// larger steps.
void text_grow(Text *text, size_t extra) {
    enum { LONG_TEXT = 256 << 10, HUGE_TEXT = 32 << 20, SPARE_BYTES = 56 };
    size_t factor = text->capacity >= LONG_TEXT && text->capacity < HUGE_TEXT ? 4 : 2;
    size_t capacity = MAX(text->capacity * factor, text->size + extra + SPARE_BYTES);
    char *data = arena_alloc(text->arena, capacity);
    if (text->size) memcpy(data, text->data, text->size);
    text->data = data;
    text->capacity = capacity;
}

static void reserve(Text *text, size_t extra) {
    if (extra >= text->capacity - text->size) text_grow(text, extra);
}

void text_printf(Text *text, const char *format, ...) {
    // A second round follows only when the first one's guess at the length falls short.
    for (size_t length = 64;;) {
        reserve(text, length);
        size_t room = text->capacity - text->size;
        va_list arguments;
        va_start(arguments, format);
        int written = vsnprintf(text->data + text->size, room, format, arguments);
        va_end(arguments);
        length = (size_t)MAX(written, 0);
        if (length < room) {
            text->size += length;
            return;
        }
    }
}

const char *text_string(Text *text) {
    reserve(text, 1);
    text->data[text->size] = '\0';
    return text->data;
}
