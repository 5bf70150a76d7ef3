// Hash tables keyed by names that stay where they are.
#pragma once

#include "support/vec.h"

// Not zero-terminated.
typedef struct Name {
    const char *data;
    size_t length;
} Name;

#define NAME(literal) ((Name){(literal), sizeof(literal) - 1})
// The arguments for "%.*s", cut to a length that suits a message.
#define NAME_ARGS(name) (int)MIN((name).length, 120), (name).data

static inline bool name_equals(Name a, Name b) {
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

static inline bool name_is(Name name, const char *string) {
    return name_equals(name, (Name){string, strlen(string)});
}

static inline bool name_starts_with(Name name, const char *prefix) {
    return name.length >= strlen(prefix) && memcmp(name.data, prefix, strlen(prefix)) == 0;
}

static inline Name name_after(Name name, size_t skipped) {
    return (Name){name.data + skipped, name.length - skipped};
}

// The index of `name` among strings[first] to strings[last], or -1.
int name_index(Name name, const char *const *strings, int first, int last);

typedef struct NameEntry {
    Name name;
    void *value;
} NameEntry;

typedef struct NameSlot {
    uint32_t hash;
    uint32_t entry; // an index plus one; zero if the slot is free
} NameSlot;

// Zero is the empty table. Only the small slots are scattered, and recent entries lie together.
typedef struct NameTable {
    VEC(NameEntry) entries;
    NameSlot *slots;
    uint32_t slot_count, slot_capacity;
    uint32_t expected; // a guess at the final count, which is trusted once the table outgrows its first size
} NameTable;

// Empties the table, and keeps its memory.
static inline void names_clear(NameTable *table, uint32_t expected) {
    table->entries.count = table->slot_count = 0;
    table->expected = expected;
}

// Adds the name with a NULL value if it is new. The place is valid until the next addition.
void **names_slot(Arena *arena, NameTable *table, Name name);
void *names_find(const NameTable *table, Name name);
