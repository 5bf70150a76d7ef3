// Builds sparse dependence graphs: each node gains a constant number of edges for each operand, and the edges that
// a store or barrier gains are paid for by the nodes since the last one.
#include "machine/schedule/graph.h"

#define NONE UINT32_MAX

typedef enum Memory { MEMORY_GLOBAL, MEMORY_LDS, MEMORY_SCRATCH, MEMORY_COUNT } Memory;

enum { OBJECT_CLASSES = 8, ALL_MEMORY = (1 << MEMORY_COUNT) - 1 };

typedef struct MemoryOrder {
    uint32_t last_store;
    uint32_t last_store_to[OBJECT_CLASSES]; // by object; an unknown one counts for all
    U32Vec loads;                           // since the last store
} MemoryOrder;

typedef struct ValueState {
    uint32_t block_plus_one; // the rest is stale unless this is the current block
    uint32_t writer, lifetime;
    uint32_t last_reader; // of a variable: a link in `readers`, plus one
} ValueState;

typedef struct Reader {
    uint32_t node, next;
} Reader;

typedef struct Origin {
    uint32_t maker;     // a node, or NONE
    uint32_t variables; // that share the lifetime
} Origin;

typedef struct GraphBuilder {
    const MFunction *function;
    Graph *graph;
    uint32_t block, node;
    ValueState *values;
    VEC(Reader) readers;
    VEC(Origin) origins;   // by lifetime
    uint32_t *newest_succ; // by node: so that an edge is added once
    MemoryOrder memory[MEMORY_COUNT];
    uint32_t last_barrier;
} GraphBuilder;

typedef struct Timing {
    uint16_t latency, issue;
} Timing;

// Rough cycles.
static const Timing pipelined_timings[] = {
    [LATENCY_SALU] = {2, 1},      [LATENCY_VALU] = {5, 1},
    [LATENCY_VALU_SLOW] = {8, 4}, [LATENCY_TRANSCENDENTAL] = {10, 2},
    [LATENCY_DOUBLE] = {20, 16},  [LATENCY_MATRIX] = {32, 32},
    [LATENCY_SMEM] = {60, 1},     [LATENCY_LDS] = {48, 2},
    [LATENCY_VMEM] = {400, 2},    [LATENCY_BRANCH] = {1, 1},
};

// Where a wave has a turn every fourth cycle, time is counted in turns. An ordinary result is there by the next, so
// all that needs filling is wait states.
static const Timing turn_timings[] = {
    [LATENCY_SALU] = {1, 1},           [LATENCY_VALU] = {1, 1},   [LATENCY_VALU_SLOW] = {1, 1},
    [LATENCY_TRANSCENDENTAL] = {2, 1}, [LATENCY_DOUBLE] = {1, 1}, [LATENCY_MATRIX] = {4, 1},
    [LATENCY_SMEM] = {30, 1},          [LATENCY_LDS] = {24, 1},   [LATENCY_VMEM] = {200, 1},
    [LATENCY_BRANCH] = {1, 1},
};

static inline void add_edge(GraphBuilder *builder, uint32_t pred) {
    if (pred == NONE || pred == builder->node || builder->newest_succ[pred] == builder->node) return;
    builder->newest_succ[pred] = builder->node;
    builder->graph->nodes[pred].succs.count++;
    VEC_PUSH(builder->graph->scratch, builder->graph->preds, pred);
}

static inline void start_lifetime(GraphBuilder *builder, Value value, uint32_t writer) {
    Graph *graph = builder->graph;
    builder->values[value] = (ValueState){builder->block + 1, writer, graph->lifetimes.count, 0};
    VEC_PUSH(graph->scratch, graph->lifetimes, MIN(builder->function->values.items[value].bank, BANK_VGPR));
    VEC_PUSH(graph->scratch, builder->origins, (Origin){writer});
}

static ValueState *state_of(GraphBuilder *builder, Value value) {
    if (builder->values[value].block_plus_one != builder->block + 1) start_lifetime(builder, value, NONE);
    return &builder->values[value];
}

static bool is_variable(const GraphBuilder *builder, Value value) {
    return builder->function->values.items[value].flags & VALUE_VARIABLE;
}

static void note_read(GraphBuilder *builder, Value value) {
    Graph *graph = builder->graph;
    ValueState *state = state_of(builder, value);
    if (state->writer == builder->node) return;
    add_edge(builder, state->writer);
    graph->lifetimes.items[state->lifetime] += ONE_READ;
    VEC_PUSH(graph->scratch, graph->reads, state->lifetime);
    if (!is_variable(builder, value)) return;
    VEC_PUSH(graph->scratch, builder->readers, (Reader){builder->node, state->last_reader});
    state->last_reader = builder->readers.count;
}

static void note_write(GraphBuilder *builder, Value value) {
    const ValueState *state = &builder->values[value];
    if (state->block_plus_one == builder->block + 1) {
        add_edge(builder, state->writer);
        for (uint32_t link = state->last_reader; link; link = builder->readers.items[link - 1].next)
            add_edge(builder, builder->readers.items[link - 1].node);
    }
    if (is_variable(builder, value)) builder->graph->nodes[builder->node].kind = NODE_FIXED;
    start_lifetime(builder, value, builder->node);
}

// A copy of a value to a variable is expected to merge the two, so it takes no register even if both live on. That
// holds for one variable on each edge.
static void share_lifetime(GraphBuilder *builder, const MInst *copy) {
    Operand to = copy->operands[0], from = copy->operands[1];
    if (to.kind != OPD_VALUE || from.kind != OPD_VALUE || to.dwords > 1 || !is_variable(builder, to.value)) return;
    Lifetime *lifetimes = builder->graph->lifetimes.items;
    uint32_t source = builder->values[from.value].lifetime, *target = &builder->values[to.value].lifetime;
    unsigned edges = builder->function->blocks.items[builder->block].lane_succs[1] == NO_BLOCK ? 1 : 2;
    uint32_t *variables = &builder->origins.items[source].variables;
    if (*variables == edges || lifetimes[source] % ONE_READ != lifetimes[*target] % ONE_READ) return;
    ++*variables;
    *target = source;
}

static unsigned memories_of(const MInst *inst) {
    if (inst->memory.space == SPACE_PRIVATE) return 1 << MEMORY_SCRATCH;
    switch (opcode_info[inst->opcode].format) {
    case FORMAT_DS: return 1 << MEMORY_LDS;
    case FORMAT_SCRATCH: return 1 << MEMORY_SCRATCH;
    case FORMAT_FLAT: return inst->memory.space == SPACE_FLAT ? ALL_MEMORY : 1 << MEMORY_GLOBAL;
    default: return 1 << MEMORY_GLOBAL;
    }
}

static void order_access(GraphBuilder *builder, unsigned memories, bool stores, unsigned object) {
    for (unsigned memory = 0; memory < MEMORY_COUNT; memory++) {
        MemoryOrder *order = &builder->memory[memory];
        if (!(memories >> memory & 1)) continue;
        add_edge(builder, stores || !object ? order->last_store : order->last_store_to[object % OBJECT_CLASSES]);
        if (!stores) {
            VEC_PUSH(builder->graph->scratch, order->loads, builder->node);
            continue;
        }
        while (order->loads.count) add_edge(builder, VEC_POP(order->loads));
        order->last_store = builder->node;
        for (unsigned i = 0; i < OBJECT_CLASSES; i++)
            if (!object || i == object % OBJECT_CLASSES) order->last_store_to[i] = builder->node;
    }
}

// Nothing at all moves across these.
static bool is_barrier(const MInst *inst) {
    switch (inst->opcode) {
    case P_ENTRY:
    case P_ASM:
    case P_CALL:
    case P_RETURN:
    case P_SCHED_BARRIER:
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32:
    case S_GETREG_B32:
    case S_DENORM_MODE:
    case S_ROUND_MODE:
    case S_SETPRIO:
    case S_ENDPGM:
    case S_TRAP: return true;
    default: return inst->flags & MI_EDGE;
    }
}

static bool is_plain_arithmetic(const MInst *inst) {
    return mir_is_valu(inst) && !(inst->flags & (MI_EDGE | MI_ORDERED | MI_VOLATILE)) &&
           !(opcode_info[inst->opcode].flags & (OPF_EFFECT | OPF_LOADS | OPF_STORES | OPF_MATRIX));
}

static void order_effects(GraphBuilder *builder, const MInst *inst, Node *node) {
    uint32_t flags = mir_opcode_flags(inst);
    if (is_barrier(inst)) {
        for (uint32_t pred = builder->last_barrier + 1; pred < builder->node; pred++)
            if (!builder->graph->nodes[pred].succs.count) add_edge(builder, pred);
        builder->last_barrier = builder->node;
        node->kind = NODE_FIXED;
    } else if (flags & OPF_EFFECT || inst->flags & (MI_ORDERED | MI_VOLATILE)) {
        order_access(builder, ALL_MEMORY, true, 0);
        node->kind = NODE_FIXED;
    } else if (flags & (OPF_LOADS | OPF_STORES)) {
        if (!(inst->flags & MI_INVARIANT))
            order_access(builder, memories_of(inst), flags & OPF_STORES, inst->memory.object);
        node->kind = MAX(node->kind, flags & OPF_STORES ? NODE_FIXED : NODE_LOAD);
    } else if (flags & OPF_MATRIX) {
        node->kind = MAX(node->kind, NODE_MATRIX);
    }
}

static void add_wait_states(const MFunction *function, const MInst *inst, Node *node) {
    enum { AFTER_SGPR_WRITE = 2, AFTER_PACKED = 1, BEFORE_CROSSING = 2, BEFORE_LANE_READ = 1 };
    const OpcodeInfo *info = &opcode_info[inst->opcode];
    if (info->flags & OPF_MATRIX) {
        node->passes = (uint8_t)isa_matrix_passes(function->target, &(IsaInst){.opcode = inst->opcode});
        node->latency = node->passes + turn_timings[LATENCY_MATRIX].latency;
    } else if (info->format == FORMAT_VOP3P || inst->form & FORM_SDWA) {
        node->latency = MAX(node->latency, 1 + AFTER_PACKED);
    }
    FOR_DEFS (def, inst)
        if (!mir_is_vector(function, *def)) node->latency = MAX(node->latency, 1 + AFTER_SGPR_WRITE);
    if (inst->form & FORM_DPP16) node->lead = BEFORE_CROSSING;
    if (inst->opcode == V_READLANE_B32 || inst->opcode == V_READFIRSTLANE_B32) node->lead = BEFORE_LANE_READ;
}

// A copy within a bank is expected to vanish.
static void add_timing(const MFunction *function, const MInst *inst, Node *node) {
    unsigned class = mir_is_pseudo(inst) ? LATENCY_SALU : opcode_info[inst->opcode].latency;
    if (inst->opcode == P_UNDEF) return;
    if (inst->opcode == P_COPY) {
        bool is_vector = mir_is_vector(function, inst->operands[0]);
        if (!operand_is_imm(inst->operands[1]) && is_vector == mir_is_vector(function, inst->operands[1])) return;
        class = is_vector ? LATENCY_VALU : LATENCY_SALU;
    }
    bool takes_turns = target_has(function->target, FEATURE_WAIT_STATES);
    Timing timing = (takes_turns ? turn_timings : pipelined_timings)[class];
    node->latency = MAX(node->latency, timing.latency);
    node->issue = (uint16_t)(node->issue + timing.issue);
    if (takes_turns && mir_is_valu(inst)) add_wait_states(function, inst, node);
}

static void add_node(GraphBuilder *builder, MInst *const *insts, Span bundle) {
    Graph *graph = builder->graph;
    Node *node = &graph->nodes[builder->node = graph->count++];
    *node = (Node){.insts = bundle, .preds.first = graph->preds.count, .reads.first = graph->reads.count};
    builder->newest_succ[builder->node] = NONE;
    uint32_t barrier = builder->last_barrier;
    for (uint32_t i = bundle.first; i < bundle.first + bundle.count; i++) {
        FOR_SRCS (src, insts[i])
            FOR_DWORDS (value, src) note_read(builder, value);
        node->data_preds = (uint8_t)MIN(graph->preds.count - node->preds.first, UINT8_MAX);
        FOR_DEFS (def, insts[i])
            FOR_DWORDS (value, def) note_write(builder, value);
        if (insts[i]->opcode == P_COPY) share_lifetime(builder, insts[i]);
        if (!is_plain_arithmetic(insts[i])) order_effects(builder, insts[i], node);
        add_timing(builder->function, insts[i], node);
    }
    // One pred after the barrier is enough to keep the node there.
    bool is_held = barrier == NONE;
    for (uint32_t i = node->preds.first; i < graph->preds.count && !is_held; i++)
        is_held = graph->preds.items[i] >= barrier;
    if (!is_held) add_edge(builder, barrier);
    node->preds.count = graph->preds.count - node->preds.first;
    node->reads.count = graph->reads.count - node->reads.first;
    graph->busy += MAX(node->issue, node->passes);
    if (node->kind == NODE_LOAD) {
        graph->shortest_load = graph->longest_load ? MIN(graph->shortest_load, node->latency) : node->latency;
        graph->longest_load = MAX(graph->longest_load, node->latency);
    }
    graph->has_matrices |= node->kind == NODE_MATRIX;
}

static void finish_graph(GraphBuilder *builder, U32Vec live_out) {
    Graph *graph = builder->graph;
    VEC_FOR (value, live_out) {
        uint32_t lifetime = state_of(builder, *value)->lifetime;
        graph->lifetimes.items[lifetime] += ONE_READ;
    }
    for (uint32_t i = 0; i < graph->lifetimes.count; i++) {
        Lifetime lifetime = graph->lifetimes.items[i];
        uint32_t maker = builder->origins.items[i].maker, bank = lifetime % ONE_READ;
        if (maker == NONE) {
            graph->at_start.of[bank]++;
        } else if (lifetime >= ONE_READ && graph->nodes[maker].defined[bank] < UINT8_MAX) {
            graph->nodes[maker].defined[bank]++;
        }
    }
    graph->succs = NEW_UNINITIALIZED(graph->scratch, uint32_t, graph->preds.count);
    graph->carries_data = NEW_UNINITIALIZED(graph->scratch, bool, graph->preds.count);
    for (uint32_t id = 0, first = 0; id < graph->count; id++) {
        Span *succs = &graph->nodes[id].succs;
        succs->first = first;
        first += succs->count;
        succs->count = 0;
    }
    for (uint32_t id = 0; id < graph->count; id++) {
        const Node *node = &graph->nodes[id];
        for (uint32_t i = 0, count = node->preds.count; i < count; i++) {
            Span *succs = &graph->nodes[graph->preds.items[node->preds.first + i]].succs;
            uint32_t edge = succs->first + succs->count++;
            graph->succs[edge] = id;
            graph->carries_data[edge] = i < node->data_preds;
        }
    }
}

static void build_graph(GraphBuilder *builder, const MInstVec *insts, U32Vec live_out) {
    Graph *graph = builder->graph;
    Arena *scratch = graph->scratch = builder->function->scratch;
    graph->nodes = NEW_UNINITIALIZED(scratch, Node, insts->count);
    VEC_RESERVE(scratch, graph->preds, 2 * insts->count + 1);
    VEC_RESERVE(scratch, graph->reads, 2 * insts->count + 1);
    VEC_RESERVE(scratch, graph->lifetimes, insts->count + live_out.count + insts->count / 2);
    builder->origins.count = builder->readers.count = 0;
    builder->last_barrier = NONE;
    for (MemoryOrder *order = builder->memory; order < builder->memory + MEMORY_COUNT; order++) {
        order->loads.count = 0;
        order->last_store = NONE;
        for (unsigned i = 0; i < OBJECT_CLASSES; i++) order->last_store_to[i] = NONE;
    }
    for (uint32_t first = 0, end = 0; first < insts->count; first = end) {
        end = mir_bundle_end(insts, first);
        add_node(builder, insts->items, (Span){first, end - first});
    }
    finish_graph(builder, live_out);
}

Graph *build_graphs(const MFunction *function, const Liveness *liveness) {
    uint32_t longest = 0;
    VEC_FOR (block, function->blocks) longest = MAX(longest, block->insts.count);
    Graph *graphs = NEW_ARRAY(function->scratch, Graph, function->blocks.count);
    GraphBuilder builder = {.function = function,
                            .values = NEW_ARRAY(function->scratch, ValueState, function->values.count),
                            .newest_succ = NEW_UNINITIALIZED(function->scratch, uint32_t, longest)};
    for (; builder.block < function->blocks.count; builder.block++) {
        builder.graph = &graphs[builder.block];
        for (unsigned bank = 0; bank < BANK_COUNT; bank++)
            builder.graph->at_start.of[bank] = (int32_t)liveness->passing[builder.block].of[bank];
        build_graph(&builder, &function->blocks.items[builder.block].insts, liveness->out[builder.block]);
    }
    return graphs;
}
