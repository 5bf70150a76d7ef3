#include "support/vec.h"

void *vec_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t item_size) {
    enum { FIRST_BYTES = 32, SMALL_BYTES = 512 }; // while a vector is small, growing costs more than its room
    size_t bytes = *capacity * item_size;
    size_t grown = MAX(wanted, bytes ? (size_t)*capacity * (bytes < SMALL_BYTES ? 4 : 2) : FIRST_BYTES / item_size);
    if (grown > UINT32_MAX) fail(arena->failure, FAILURE_MEMORY, LOC_NONE, "out of memory");
    void *larger = arena_alloc(arena, grown * item_size);
    if (count) memcpy(larger, items, count * item_size);
    *capacity = (uint32_t)grown;
    return larger;
}
