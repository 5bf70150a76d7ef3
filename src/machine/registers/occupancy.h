// Which registers of one bank are taken at each point. Ranges are marked and asked about in runs of points, with a
// summary for each whole chunk of them. Each word of 64 registers is kept apart, since one usually gives the
// answer.
#pragma once

#include "support/arena.h"

enum { REGISTER_WORDS = 4, CHUNK_POINTS = 16 };

typedef struct ChunkSummary {
    uint64_t throughout, somewhere;
} ChunkSummary;

typedef struct Occupancy {
    Arena *arena;
    uint32_t chunk_count;
    uint64_t *points[REGISTER_WORDS]; // NULL until a register of the word is taken
    ChunkSummary *chunks[REGISTER_WORDS];
} Occupancy;

static inline Occupancy occupancy_new(Arena *arena, uint32_t points) {
    return (Occupancy){arena, points / CHUNK_POINTS + 1};
}

static inline void occupancy_clear(Occupancy *occupancy) {
    for (unsigned word = 0; word < REGISTER_WORDS; word++) {
        if (!occupancy->points[word]) continue;
        memset(occupancy->points[word], 0, occupancy->chunk_count * sizeof(uint64_t[CHUNK_POINTS]));
        memset(occupancy->chunks[word], 0, occupancy->chunk_count * sizeof(ChunkSummary));
    }
}

static inline void occupancy_take(Occupancy *occupancy, uint32_t start, uint32_t end, unsigned word,
                                  uint64_t bits) {
    if (UNLIKELY(!occupancy->points[word])) {
        occupancy->points[word] =
            NEW_ARRAY(occupancy->arena, uint64_t, (size_t)occupancy->chunk_count *CHUNK_POINTS);
        occupancy->chunks[word] = NEW_ARRAY(occupancy->arena, ChunkSummary, occupancy->chunk_count);
    }
    uint64_t *points = occupancy->points[word];
    ChunkSummary *chunks = occupancy->chunks[word];
    for (size_t at = start; at < end;) {
        if (at % CHUNK_POINTS == 0) {
            for (; at + CHUNK_POINTS <= end; at += CHUNK_POINTS) {
                chunks[at / CHUNK_POINTS].throughout |= bits;
                chunks[at / CHUNK_POINTS].somewhere |= bits;
            }
            if (at == end) return;
        }
        chunks[at / CHUNK_POINTS].somewhere |= bits;
        for (size_t stop = MIN(end, (at | (CHUNK_POINTS - 1)) + 1); at < stop; at++) points[at] |= bits;
    }
}

// Adds to `taken` the registers of the word that are taken anywhere from `start` up to `end`.
static inline uint64_t occupancy_collect(const Occupancy *occupancy, uint32_t start, uint32_t end, unsigned word,
                                         uint64_t taken) {
    const uint64_t *points = occupancy->points[word];
    const ChunkSummary *chunks = occupancy->chunks[word];
    if (!points || start >= end) return taken;
    taken |= points[start] | chunks[start / CHUNK_POINTS].throughout;
    for (size_t at = start; at < end && taken != UINT64_MAX;) {
        if (at % CHUNK_POINTS == 0) {
            for (; at + CHUNK_POINTS <= end && taken != UINT64_MAX; at += CHUNK_POINTS)
                taken |= chunks[at / CHUNK_POINTS].somewhere;
            if (at == end) break;
        }
        taken |= chunks[at / CHUNK_POINTS].throughout;
        for (size_t stop = MIN(end, (at | (CHUNK_POINTS - 1)) + 1); at < stop; at++) taken |= points[at];
    }
    return taken;
}
