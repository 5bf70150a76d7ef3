// Arenas that share a pool: what they hold stays apart, and what they give back is used again.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "support/arena.h"

// Last, since it has a macro named fail.
#include <cmocka.h>

enum { ARENAS = 3, MOST_PIECES = 200 };

typedef struct Fixture {
    Allocator allocator;
    size_t taken, limit; // bytes from the allocator
    Failure failure;
    Pool pool;
    Arena arenas[ARENAS];
} Fixture;

static void *allocate(void *user, size_t size) {
    Fixture *fixture = user;
    if (fixture->taken + size > fixture->limit) return NULL;
    fixture->taken += size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size) {
    ((Fixture *)user)->taken -= size;
    free(memory);
}

static int set_up(void **state) {
    Fixture *fixture = *state = test_calloc(1, sizeof(Fixture));
    fixture->allocator = (Allocator){allocate, release, fixture};
    fixture->limit = SIZE_MAX / 2;
    fixture->pool.allocator = &fixture->allocator;
    for (unsigned i = 0; i < ARENAS; i++)
        fixture->arenas[i] = (Arena){.failure = &fixture->failure, .pool = &fixture->pool};
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    pool_free(&fixture->pool);
    assert_int_equal(fixture->taken, 0);
    test_free(fixture);
    return 0;
}

typedef struct Piece {
    ArenaMark before;
    uint8_t *bytes, filling;
    size_t size;
} Piece;

static void assert_intact(const Piece *piece) {
    if (!piece->size) return;
    assert_int_equal(piece->bytes[0], piece->filling);
    assert_int_equal(memcmp(piece->bytes, piece->bytes + 1, piece->size - 1), 0);
}

static unsigned next_random(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static void pieces_survive_the_growth_and_rewinding_of_other_arenas(void **state) {
    Fixture *fixture = *state;
    static Piece pieces[ARENAS][MOST_PIECES];
    unsigned counts[ARENAS] = {0};
    uint32_t seed = 1;
    for (unsigned step = 0; step < 5000; step++) {
        unsigned which = next_random(&seed) % ARENAS, *count = &counts[which];
        Arena *arena = &fixture->arenas[which];
        if (*count == MOST_PIECES || (*count && next_random(&seed) % 12 == 0)) {
            for (unsigned kept = next_random(&seed) % *count; *count > kept;)
                assert_intact(&pieces[which][--*count]);
            arena_rewind(arena, pieces[which][*count].before);
            continue;
        }
        Piece *piece = &pieces[which][(*count)++];
        unsigned magnitude = next_random(&seed) % 21;
        *piece =
            (Piece){arena_mark(arena), .filling = (uint8_t)step, .size = next_random(&seed) % (1U << magnitude)};
        piece->bytes = memset(arena_alloc(arena, piece->size), piece->filling, piece->size);
        assert_int_equal((uintptr_t)piece->bytes % 8, 0);
    }
    for (unsigned which = 0; which < ARENAS; which++)
        for (unsigned i = 0; i < counts[which]; i++) assert_intact(&pieces[which][i]);
}

static void fill(Arena *arena, size_t bytes, size_t piece) {
    for (size_t done = 0; done < bytes; done += piece) arena_alloc(arena, piece);
}

static void one_arena_takes_over_what_another_gave_back(void **state) {
    Fixture *fixture = *state;
    fill(&fixture->arenas[0], 8 << 20, 40);
    size_t taken = fixture->taken;
    arena_reset(&fixture->arenas[0]);
    fill(&fixture->arenas[1], 7 << 20, 1000);
    assert_int_equal(fixture->taken, taken);
}

static void pieces_that_are_given_back_join_up(void **state) {
    Fixture *fixture = *state;
    for (unsigned i = 0; i < 300; i++) arena_alloc(&fixture->arenas[i % ARENAS], 1000);
    size_t taken = fixture->taken;
    for (unsigned i = 0; i < ARENAS; i++) arena_reset(&fixture->arenas[i]);
    arena_alloc(&fixture->arenas[0], taken - 1000);
    assert_int_equal(fixture->taken, taken);
}

static void an_arena_goes_on_after_running_out_of_memory(void **state) {
    Fixture *fixture = *state;
    fixture->limit = 1 << 20;
    Piece kept = {.bytes = memset(arena_alloc(fixture->arenas, 100), 7, 100), .filling = 7, .size = 100};
    if (!setjmp(fixture->failure.jump)) arena_alloc(fixture->arenas, 2 << 20);
    assert_int_equal(fixture->failure.kind, FAILURE_MEMORY);
    for (unsigned i = 0; i < ARENAS; i++) memset(arena_alloc(&fixture->arenas[i], 50000), 0, 50000);
    assert_intact(&kept);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(pieces_survive_the_growth_and_rewinding_of_other_arenas),
        TEST(one_arena_takes_over_what_another_gave_back),
        TEST(pieces_that_are_given_back_join_up),
        TEST(an_arena_goes_on_after_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
