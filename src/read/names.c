#include "read/names.h"

int name_index(Name name, const char *const *strings, int first, int last) {
    if (!name.length) return -1;
    for (int i = first; i <= last; i++)
        if (strings[i][0] == name.data[0] && name_is(name, strings[i])) return i;
    return -1;
}

static uint64_t load_bytes(const char *data, size_t count) {
    uint64_t word = 0;
    memcpy(&word, data, count);
    return word;
}

// The last bytes of a name in one word, by loads that overlap instead of a loop. Up to eight are all there.
static inline uint64_t tail_of(Name name) {
    const char *end = name.data + name.length;
    if (name.length >= 8) return load_bytes(end - 8, 8);
    if (name.length >= 4) return load_bytes(name.data, 4) << 32 | load_bytes(end - 4, 4);
    if (name.length == 0) return 0;
    return load_bytes(name.data, 1) << 16 | load_bytes(name.data + name.length / 2, 1) << 8 |
           load_bytes(end - 1, 1);
}

typedef struct NameHash {
    uint32_t start, step;
} NameHash;

// Names that differ only in their last two characters, as the numbered ones of a function do, search side by side.
// That keeps a large table from costing a cache miss for each name.
static inline NameHash hash_name(Name name) {
    uint32_t offset = 0;
    if (name.length >= 2) {
        name.length -= 2;
        offset = (uint8_t)name.data[name.length] * 10U + (uint8_t)name.data[name.length + 1];
    }
    uint64_t hash = name.length;
    for (size_t i = 0; i + 8 < name.length; i += 8) hash = hash_mix(hash, load_bytes(name.data + i, 8));
    hash = hash_mix(hash, tail_of(name)) * UINT64_C(0x9e3779b97f4a7c15);
    return (NameHash){(uint32_t)(hash >> 32) + offset, (uint32_t)(hash >> 16) | 1};
}

static inline NameSlot *find_slot(const NameTable *table, Name name, NameHash hash) {
    for (uint32_t probe = hash.start;; probe += hash.step) {
        NameSlot *slot = &table->slots[probe & (table->slot_count - 1)];
        if (!slot->entry) return slot;
        if (slot->hash != hash.start) continue;
        Name known = table->entries.items[slot->entry - 1].name;
        if (known.length != name.length) continue;
        if (name.length <= 8 ? tail_of(known) == tail_of(name) : name_equals(known, name)) return slot;
    }
}

static void grow(Arena *arena, NameTable *table) {
    enum { FIRST_SLOT_COUNT = 64 };
    uint32_t count = table->entries.count;
    VEC_RESERVE(arena, table->entries, count ? MAX(count * 2, table->expected) : FIRST_SLOT_COUNT / 2);
    table->slot_count = count ? MAX(count * 4, 1U << bit_length(table->expected)) : FIRST_SLOT_COUNT;
    if (table->slot_count > table->slot_capacity) {
        table->slots = NEW_UNINITIALIZED(arena, NameSlot, table->slot_count);
        table->slot_capacity = table->slot_count;
    }
    memset(table->slots, 0, table->slot_count * sizeof(NameSlot));
    for (uint32_t i = 0; i < count; i++) {
        Name name = table->entries.items[i].name;
        NameHash hash = hash_name(name);
        *find_slot(table, name, hash) = (NameSlot){hash.start, i + 1};
    }
}

void **names_slot(Arena *arena, NameTable *table, Name name) {
    if (UNLIKELY(table->entries.count >= table->slot_count / 2)) grow(arena, table);
    NameHash hash = hash_name(name);
    NameSlot *slot = find_slot(table, name, hash);
    if (!slot->entry) {
        VEC_PUSH(arena, table->entries, (NameEntry){name, NULL});
        *slot = (NameSlot){hash.start, table->entries.count};
    }
    return &table->entries.items[slot->entry - 1].value;
}

void *names_find(const NameTable *table, Name name) {
    uint32_t entry = table->entries.count ? find_slot(table, name, hash_name(name))->entry : 0;
    return entry ? table->entries.items[entry - 1].value : NULL;
}
