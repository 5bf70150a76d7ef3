#include "support/arena.h"

#include <stdlib.h>

enum { SMALLEST_STEP = 32 << 10, LARGEST_STEP = 1 << 20 };

static Chunk *take_chunk(Arena *arena, size_t least, size_t most) {
    if (arena->pool) {
        if (arena->chunks) pool_shorten(arena->pool, arena->chunks, (size_t)(arena->next - (char *)arena->chunks));
        return pool_take(arena->pool, least, most);
    }
    Chunk *chunk = malloc(most);
    if (!chunk) return NULL;
    ASAN_POISON_MEMORY_REGION(chunk + 1, most - sizeof *chunk);
    chunk->size = most;
    return chunk;
}

static char *end_of(Chunk *chunk) {
    return chunk ? (char *)chunk + chunk->size : NULL;
}

// Steps stay small beside what the arena holds, since the others cannot use its unused end.
void *arena_grow_and_alloc(Arena *arena, size_t size) {
    if (size >= SIZE_MAX / 4) fail(arena->failure, FAILURE_MEMORY, LOC_NONE, "out of memory");
    arena->step = arena->chunks ? MIN(align_up(arena->step + arena->step / 8, 8), LARGEST_STEP) : SMALLEST_STEP;
    size_t missing = size + 8 - (size_t)((uintptr_t)arena->end - (uintptr_t)arena->next);
    if (!arena->pool || !arena->chunks ||
        !pool_extend(arena->pool, arena->chunks, missing, missing + arena->step)) {
        size_t least = sizeof(Chunk) + size + 8;
        Chunk *chunk = take_chunk(arena, least, least + arena->step);
        arena->end = end_of(arena->chunks);
        if (!chunk) fail(arena->failure, FAILURE_MEMORY, LOC_NONE, "out of memory");
        chunk->link = arena->chunks;
        arena->chunks = chunk;
        arena->next = (char *)(chunk + 1);
    }
    arena->end = end_of(arena->chunks);
    arena->next += size;
    return arena->next - size;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

void arena_release_chunks(Arena *arena, Chunk *kept) {
    while (arena->chunks != kept) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->link;
        if (arena->pool)
            pool_give(arena->pool, chunk);
        else
            free(chunk);
    }
    arena->end = end_of(kept);
}
