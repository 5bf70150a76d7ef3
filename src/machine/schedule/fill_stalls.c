// List scheduling over a window. The next node in the given order goes first unless it would wait for an operand;
// then a few later nodes whose preds are placed are tried, within the register budget.
#include "machine/schedule/graph.h"
#include "support/bitset.h"

enum { WINDOW = 64, MOST_CANDIDATES = 8 };

// All by step in the old order, but `old_step`.
typedef struct Filler {
    const Graph *graph;
    const uint32_t *old_order;
    uint32_t *old_step;
    uint32_t *waiting; // unplaced preds, or UINT32_MAX once placed
    uint32_t *ready_at;
    uint64_t *available;
    Pressure *borrowed; // what placing it early added
    Pressure *room;     // by window: the budget less the old order's peak in this window and the next
    Pressure extra;     // the sum of what is borrowed ahead of the present step
    Tracker tracker;
    uint32_t now, matrix_free;
} Filler;

static uint32_t start_of(const Filler *filler, uint32_t step) {
    bool needs_matrix_unit = filler->graph->nodes[filler->old_order[step]].passes;
    return MAX(filler->ready_at[step], needs_matrix_unit ? filler->matrix_free : 0);
}

static void place(Filler *filler, uint32_t step) {
    const Graph *graph = filler->graph;
    uint32_t id = filler->old_order[step];
    const Node *node = &graph->nodes[id];
    // A copy that will vanish passes its source's time on, and holds nothing up.
    uint32_t start = node->issue ? MAX(filler->now, start_of(filler, step)) : filler->ready_at[step];
    if (node->issue) filler->now = start + node->issue;
    if (node->passes) filler->matrix_free = start + node->passes;
    filler->waiting[step] = UINT32_MAX;
    bitset_remove(filler->available, step);
    tracker_place(&filler->tracker, id);
    uint32_t done = start + (node->defined[BANK_SGPR] + node->defined[BANK_VGPR] ? node->latency : 0);
    FOR_SPAN (succ, graph->succs, node->succs) {
        uint32_t later = filler->old_step[*succ];
        const Node *user = &graph->nodes[*succ];
        bool reads_it = user->data_preds == user->preds.count;
        FOR_SPAN (pred, graph->preds.items, ((Span){user->preds.first, reads_it ? 0 : user->data_preds}))
            reads_it |= *pred == id;
        // One product follows another into the same accumulator as soon as the unit is free.
        if (reads_it && !(node->passes && user->passes))
            filler->ready_at[later] = MAX(filler->ready_at[later], done + user->lead);
        if (--filler->waiting[later] == 0) bitset_add(filler->available, later);
    }
}

static bool fits(const Filler *filler, uint32_t head, Pressure change) {
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        if (change.of[bank] > 0 && filler->extra.of[bank] + change.of[bank] > filler->room[head / WINDOW].of[bank])
            return false;
    return true;
}

static uint32_t choose(Filler *filler, uint32_t head) {
    const Graph *graph = filler->graph;
    if (!graph->nodes[filler->old_order[head]].issue) return head;
    uint32_t best = head, end = MIN(head + WINDOW, graph->count), step = head;
    Pressure best_change = {{0, 0}};
    for (unsigned tried = 0; tried < MOST_CANDIDATES && start_of(filler, best) > filler->now; tried++) {
        step = bitset_next(filler->available, end, step + 1);
        if (step == end) break;
        const Node *node = &graph->nodes[filler->old_order[step]];
        bool writes_variable = node->kind == NODE_FIXED && !node->issue;
        if (writes_variable || (node->issue && start_of(filler, step) >= start_of(filler, best))) continue;
        Pressure change = tracker_change(&filler->tracker, filler->old_order[step]);
        if (!fits(filler, head, change)) continue;
        best = step;
        best_change = change;
        if (!node->issue) break;
    }
    for (unsigned bank = 0; bank < BANK_COUNT && best != head; bank++) {
        filler->borrowed[best].of[bank] = MAX(best_change.of[bank], 0);
        filler->extra.of[bank] += filler->borrowed[best].of[bank];
    }
    return best;
}

static Pressure *find_room(const Graph *graph, const uint32_t *order, Pressure budget) {
    uint32_t windows = graph->count / WINDOW + 1;
    Pressure *room = NEW_UNINITIALIZED(graph->scratch, Pressure, windows);
    Pressure *profile = NEW_UNINITIALIZED(graph->scratch, Pressure, graph->count);
    measure_pressure(graph, order, profile);
    for (uint32_t window = 0; window < windows; window++) {
        room[window] = budget;
        for (uint32_t step = window * WINDOW; step < MIN((window + 2) * WINDOW, graph->count); step++)
            for (unsigned bank = 0; bank < BANK_COUNT; bank++)
                room[window].of[bank] = MIN(room[window].of[bank], budget.of[bank] - profile[step].of[bank]);
    }
    return room;
}

void fill_stalls(const Graph *graph, uint32_t *order, Pressure budget) {
    Arena *scratch = graph->scratch;
    ArenaMark mark = arena_mark(scratch);
    Filler filler = {.graph = graph,
                     .old_order = arena_copy(scratch, order, graph->count * sizeof *order),
                     .old_step = NEW_UNINITIALIZED(scratch, uint32_t, graph->count),
                     .waiting = NEW_UNINITIALIZED(scratch, uint32_t, graph->count),
                     .ready_at = NEW_ARRAY(scratch, uint32_t, graph->count),
                     .available = bitset_new(scratch, graph->count),
                     .borrowed = NEW_ARRAY(scratch, Pressure, graph->count),
                     .room = find_room(graph, order, budget),
                     .tracker = tracker_new(graph)};
    for (uint32_t step = 0; step < graph->count; step++) {
        filler.old_step[order[step]] = step;
        filler.waiting[step] = graph->nodes[order[step]].preds.count;
        if (!filler.waiting[step]) bitset_add(filler.available, step);
    }
    for (uint32_t head = 0, placed = 0; head < graph->count; head++) {
        for (unsigned bank = 0; bank < BANK_COUNT; bank++) filler.extra.of[bank] -= filler.borrowed[head].of[bank];
        while (filler.waiting[head] != UINT32_MAX) {
            uint32_t step = choose(&filler, head);
            place(&filler, step);
            order[placed++] = filler.old_order[step];
        }
    }
    arena_rewind(scratch, mark);
}
