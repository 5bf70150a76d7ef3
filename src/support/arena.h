// Bump allocation. An arena that runs out of memory fails through its Failure, so callers never check for NULL.
#pragma once

#include "support/failure.h"
#include "support/pool.h"

// Zero but for `failure` is an empty arena.
typedef struct Arena {
    char *next, *end;
    Chunk *chunks; // newest first
    size_t step;   // by which it last grew, beyond what was asked for
    Failure *failure;
    Pool *pool; // NULL stands for malloc and free
} Arena;

typedef struct ArenaMark {
    Chunk *chunk;
    char *next;
} ArenaMark;

void *arena_grow_and_alloc(Arena *arena, size_t size);

// Uninitialized and aligned to 8 bytes. Never NULL, even for no bytes.
static inline void *arena_alloc(Arena *arena, size_t size) {
    size_t taken = (size + ARENA_RED_ZONE + 7) & ~(size_t)7;
    void *memory = arena->next;
    if (UNLIKELY(taken >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        memory = arena_grow_and_alloc(arena, taken);
    else
        arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

static inline void *arena_zalloc(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

#define NEW(arena, Type) ((Type *)arena_zalloc((arena), sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_zalloc((arena), sizeof(Type) * (size_t)(count)))
#define NEW_UNINITIALIZED(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
// A copy with a terminating zero.
char *arena_string(Arena *arena, const char *text, size_t length);

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunks, arena->next};
}

void arena_release_chunks(Arena *arena, Chunk *kept);

// Releases what was allocated since the mark.
static inline void arena_rewind(Arena *arena, ArenaMark mark) {
    if (arena->chunks != mark.chunk) arena_release_chunks(arena, mark.chunk);
    arena->next = mark.next;
    ASAN_POISON_MEMORY_REGION(arena->next, (uintptr_t)arena->end - (uintptr_t)arena->next);
}

// Releases all, and leaves the arena ready for use.
static inline void arena_reset(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
}
