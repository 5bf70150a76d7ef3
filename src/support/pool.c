#include "support/pool.h"

enum { SMALLEST_CHUNK = 4 << 10, SMALLEST_BLOCK = 496 << 10, LARGEST_GROWN_BLOCK = 32 << 20 };

static Chunk *make_chunk(void *memory, Chunk head) {
    ASAN_UNPOISON_MEMORY_REGION(memory, sizeof head);
    return memcpy(memory, &head, sizeof head);
}

// The part from `offset` on, as a chunk of its own.
static Chunk *rest_of(Chunk *chunk, size_t offset) {
    return make_chunk((char *)chunk + offset, (Chunk){chunk->link, chunk->size - offset, chunk->rank + offset});
}

// Removes the start of the free chunk at `link`, and returns how much. A small rest goes with it.
static size_t cut(Chunk **link, size_t most) {
    Chunk *chunk = *link;
    bool is_whole = chunk->size < most + SMALLEST_CHUNK;
    *link = is_whole ? chunk->link : rest_of(chunk, most);
    return is_whole ? chunk->size : most;
}

static Chunk *add_block(Pool *pool, size_t least) {
    if (least >= SIZE_MAX / 4) return NULL;
    size_t rank = pool->blocks ? pool->blocks->rank + pool->blocks->size : 0;
    // Large blocks come in few sizes, so that a long-lived pool does not gather ever so slightly larger ones.
    size_t needed = align_up(least + sizeof(Chunk), (size_t)1 << (bit_length(MAX(least, SMALLEST_CHUNK)) - 3));
    size_t size = MAX(needed, MIN(MAX(rank, SMALLEST_BLOCK), LARGEST_GROWN_BLOCK));
    void *memory = pool->allocator->allocate(pool->allocator->user, size);
    if (!memory) return NULL;
    ASAN_POISON_MEMORY_REGION(memory, size);
    pool->blocks = make_chunk(memory, (Chunk){pool->blocks, size, rank});
    Chunk *room = rest_of(pool->blocks, sizeof(Chunk));
    room->link = NULL;
    return room;
}

Chunk *pool_take(Pool *pool, size_t least, size_t most) {
    Chunk **link = &pool->free;
    while (*link && (*link)->size < least) link = &(*link)->link;
    if (!*link) *link = add_block(pool, least);
    Chunk *chunk = *link;
    if (chunk) chunk->size = cut(link, most);
    return chunk;
}

bool pool_extend(Pool *pool, Chunk *chunk, size_t least, size_t most) {
    size_t end = chunk->rank + chunk->size;
    Chunk **link = &pool->free;
    while (*link && (*link)->rank < end) link = &(*link)->link;
    Chunk *next = *link;
    if (!next || next->rank != end || next->size < least) return false;
    chunk->size += cut(link, most);
    ASAN_POISON_MEMORY_REGION(next, sizeof *next);
    return true;
}

void pool_shorten(Pool *pool, Chunk *chunk, size_t size) {
    if (chunk->size - size < SMALLEST_CHUNK) return;
    pool_give(pool, rest_of(chunk, size));
    chunk->size = size;
}

static void join_with_next(Chunk *chunk) {
    Chunk *next = chunk->link;
    if (!next || next->rank != chunk->rank + chunk->size) return;
    chunk->size += next->size;
    chunk->link = next->link;
    ASAN_POISON_MEMORY_REGION(next, sizeof *next);
}

void pool_give(Pool *pool, Chunk *chunk) {
    ASAN_POISON_MEMORY_REGION(chunk + 1, chunk->size - sizeof *chunk);
    Chunk **link = &pool->free, *previous = NULL;
    for (; *link && (*link)->rank < chunk->rank; link = &previous->link) previous = *link;
    chunk->link = *link;
    *link = chunk;
    join_with_next(chunk);
    if (previous) join_with_next(previous);
}

void pool_free(Pool *pool) {
    while (pool->blocks) {
        Chunk *block = pool->blocks;
        pool->blocks = block->link;
        ASAN_UNPOISON_MEMORY_REGION(block, block->size);
        pool->allocator->release(pool->allocator->user, block, block->size);
    }
    pool->free = NULL;
}
