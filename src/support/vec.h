// Growable arrays in an arena. Zero is the empty vector. The macros evaluate `vec` more than once.
#pragma once

#include "support/arena.h"

#define VEC(Type)                                                                                                  \
    struct {                                                                                                       \
        Type *items;                                                                                               \
        uint32_t count, capacity;                                                                                  \
    }

typedef VEC(uint32_t) U32Vec;

void *vec_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t item_size);

#define VEC_RESERVE(arena, vec, wanted)                                                                            \
    (UNLIKELY((size_t)(wanted) > (vec).capacity)                                                                   \
         ? (void)((vec).items = (__typeof__((vec).items))vec_grow((arena), (void *)(vec).items, (vec).count,       \
                                                                  &(vec).capacity, (wanted),                       \
                                                                  sizeof(__typeof__(*(vec).items))))               \
         : (void)0)

// The item is evaluated before the vector changes.
#define VEC_PUSH(arena, vec, ...)                                                                                  \
    do {                                                                                                           \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                                            \
        VEC_RESERVE((arena), (vec), (size_t)(vec).count + 1);                                                      \
        (vec).items[(vec).count++] = pushed_;                                                                      \
    } while (0)

#define VEC_POP(vec) ((vec).items[--(vec).count])
#define VEC_LAST(vec) ((vec).items[(vec).count - 1])

// `item` points at each element in turn. The vector must keep its size meanwhile.
#define VEC_FOR(item, vec)                                                                                         \
    for (__typeof__(*(vec).items) *item = (vec).items, *item##_limit = item ? item + (vec).count : item;           \
         item != item##_limit; item++)
