// The memory that the arenas of one thread share. What one gives back the next can take, and the oldest memory goes
// first: the first touch of a page costs far more than any search here.
#pragma once

#include "support/base.h"

// Under AddressSanitizer only the bytes that were asked for may be touched, and only until they are released.
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define ARENA_RED_ZONE 8
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)(memory), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)(memory), (void)(size))
#define ARENA_RED_ZONE 0
#endif

// Where pools get their memory. `allocate` returns NULL when out of memory.
typedef struct Allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} Allocator;

// The head of a run of memory. `link` is its holder's to use.
typedef struct Chunk {
    struct Chunk *link;
    size_t size; // with this head; a multiple of 8
    size_t rank; // its offset in all the pool's memory, laid end to end from the oldest
} Chunk;

// Zero but for `allocator` is an empty pool.
typedef struct Pool {
    const Allocator *allocator;
    Chunk *blocks; // as the allocator gave them, newest first
    Chunk *free;   // by rank; no two are neighbours
} Pool;

// A chunk of at least `least` bytes, and if they are at hand, of about `most`. NULL if out of memory.
Chunk *pool_take(Pool *pool, size_t least, size_t most);
// The same for more bytes at the end of a chunk. Returns false if those are not free.
bool pool_extend(Pool *pool, Chunk *chunk, size_t least, size_t most);
// Gives back what the chunk has beyond `size`, if that is worth having.
void pool_shorten(Pool *pool, Chunk *chunk, size_t size);
void pool_give(Pool *pool, Chunk *chunk);
// Gives all memory back to the allocator, that of chunks in use too.
void pool_free(Pool *pool);
