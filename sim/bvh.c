// Tests rays against the nodes of a bounding volume hierarchy.
// The manuals give the descriptor and the results. The layout of the nodes, and what a miss returns, are those of
// GPURT, AMD's ray tracing library.
#include <inttypes.h>

#include "sim/image.h"
#include "sim/numbers.h"
#include "sim/timing.h"

// The types below NODE_HALF_BOXES are the four triangles that the five vertices of one node make.
enum { NODE_HALF_BOXES = 4, NODE_BOXES = 5, NODE_UNIT = 64, CHILDREN = 4, TRIANGLE_ID_OFFSET = 60, BVH_TYPE = 8 };
typedef enum Order { ORDER_CLOSEST, ORDER_LARGEST, ORDER_MIDPOINT } Order;
static const uint32_t no_node = UINT32_MAX;

typedef struct Ray {
    float extent, origin[3], direction[3], inverse[3];
} Ray;

typedef struct Hierarchy {
    uint64_t base, last_unit;
    unsigned growth; // of boxes, in units of 2^-24
    Order order;
    bool sorts, triangles_first, gives_barycentrics, has_pointer_flags;
} Hierarchy;

static Hierarchy read_hierarchy(Wave *wave, const uint32_t words[4]) {
    const Generation generation = wave->machine->generation;
    if (words[3] >> 28 != BVH_TYPE) fault(wave, NO_LANE, "the descriptor's type is not that of a BVH");
    if (generation == GEN_GFX12 && (bit_field(words[3], 20, 1) || bit_field(words[3], 22, 1)))
        unsupported(wave, "high-precision box nodes and instance nodes");
    return (Hierarchy){.base = (words[0] | (uint64_t)bit_field(words[1], 0, 8) << 32) << 8,
                       .last_unit = words[2] | (uint64_t)bit_field(words[3], 0, 10) << 32,
                       .growth = bit_field(words[1], 23, 8),
                       .order = generation >= GEN_GFX11 ? bit_field(words[1], 21, 2) : ORDER_CLOSEST,
                       .sorts = words[1] >> 31,
                       .triangles_first = generation == GEN_GFX12 && bit_field(words[1], 20, 1),
                       .gives_barycentrics = bit_field(words[3], 24, 1),
                       .has_pointer_flags = generation >= GEN_GFX11 && bit_field(words[3], 23, 1)};
}

static float number_at(const uint8_t *numbers, size_t index, bool is_half) {
    return is_half ? (float)half_value((uint32_t)load_le(numbers + 2 * index, 2))
                   : f32_from_bits((uint32_t)load_le(numbers + 4 * index, 4));
}

typedef struct Child {
    uint32_t pointer;
    float key; // the least comes first
} Child;

// The pointers of the four children come first, and then the lower and upper corner of each.
static Child intersect_box(const Hierarchy *hierarchy, const uint8_t *node, size_t child, bool is_half,
                           const Ray *ray) {
    const uint8_t *corners = node + CHILDREN * sizeof(uint32_t);
    float enters = NAN, leaves = NAN;
    for (size_t axis = 0; axis < 3; axis++) {
        const float lower =
            (number_at(corners, 6 * child + axis, is_half) - ray->origin[axis]) * ray->inverse[axis];
        const float upper =
            (number_at(corners, 6 * child + 3 + axis, is_half) - ray->origin[axis]) * ray->inverse[axis];
        enters = fmaxf(enters, ray->inverse[axis] >= 0 ? lower : upper);
        leaves = fminf(leaves, ray->inverse[axis] >= 0 ? upper : lower);
    }
    const float from = fmaxf(enters, 0), to = fminf(leaves, ray->extent);
    const uint32_t pointer = (uint32_t)load_le(node + child * sizeof(uint32_t), 4);
    if (isunordered(enters, leaves) || !(from <= to * (1 + (float)hierarchy->growth * 0x1p-24F)))
        return (Child){no_node, 0};
    return (Child){pointer, hierarchy->order == ORDER_LARGEST    ? from - to
                            : hierarchy->order == ORDER_MIDPOINT ? enters + leaves
                                                                 : from};
}

static bool comes_before(const Hierarchy *hierarchy, Child a, Child b) {
    if (a.pointer == no_node || b.pointer == no_node) return a.pointer != no_node;
    const bool a_is_triangle = a.pointer % 8 < NODE_HALF_BOXES, b_is_triangle = b.pointer % 8 < NODE_HALF_BOXES;
    return hierarchy->triangles_first && a_is_triangle != b_is_triangle ? a_is_triangle : a.key < b.key;
}

static void intersect_boxes(const Hierarchy *hierarchy, const uint8_t *node, bool is_half, const Ray *ray,
                            uint32_t result[CHILDREN]) {
    // The hardware's network of exchanges, which decides the order of equal keys.
    static const uint8_t exchanges[][2] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}, {1, 2}};
    Child children[CHILDREN];
    for (size_t i = 0; i < CHILDREN; i++) children[i] = intersect_box(hierarchy, node, i, is_half, ray);
    for (size_t i = 0; hierarchy->sorts && i < COUNT_OF(exchanges); i++) {
        Child *first = &children[exchanges[i][0]], *second = &children[exchanges[i][1]];
        if (comes_before(hierarchy, *second, *first)) SWAP(Child, *first, *second);
    }
    for (size_t i = 0; i < CHILDREN; i++) result[i] = children[i].pointer;
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    double sum = 0;
    for (unsigned i = 0; i < 3; i++)
        sum += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    return sum;
}

// By Cramer's rule, without the division. The ray's extent is left for the kernel to check.
static void intersect_triangle(const Hierarchy *hierarchy, const uint8_t *node, unsigned type, const Ray *ray,
                               uint32_t result[4]) {
    static const size_t vertices[][3] = {{0, 1, 2}, {1, 3, 2}, {2, 3, 4}, {2, 4, 0}};
    double first_edge[3], second_edge[3], to_origin[3], direction[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const double corner = number_at(node, 3 * vertices[type][0] + axis, false);
        first_edge[axis] = number_at(node, 3 * vertices[type][1] + axis, false) - corner;
        second_edge[axis] = number_at(node, 3 * vertices[type][2] + axis, false) - corner;
        to_origin[axis] = ray->origin[axis] - corner;
        direction[axis] = ray->direction[axis];
    }
    const double whole = determinant(first_edge, direction, second_edge);
    const double distance = determinant(second_edge, to_origin, first_edge);
    double weights[4] = {0, determinant(to_origin, direction, second_edge),
                         determinant(direction, to_origin, first_edge)};
    weights[0] = whole - weights[1] - weights[2];
    bool hits = whole != 0 && distance / whole >= 0;
    for (unsigned i = 0; i < 3; i++) hits &= weights[i] / whole >= 0;

    const uint32_t id = (uint32_t)load_le(node + TRIANGLE_ID_OFFSET, 4);
    result[0] = f32_to_bits(hits ? (float)distance : INFINITY);
    result[1] = f32_to_bits(hits ? (float)whole : 1);
    result[2] = id;
    result[3] = hits;
    // The id has a byte for each triangle, which says whose weights are wanted.
    for (unsigned i = 0; hierarchy->gives_barycentrics && i < 2; i++)
        result[2 + i] = f32_to_bits((float)weights[bit_field(id, 8 * type + 2 * i, 2)]);
}

// `pointer` is an eighth of the node's offset from the base, plus its type. Returns the node's address.
static uint64_t intersect_node(Wave *wave, int lane, const Hierarchy *hierarchy, uint64_t pointer, const Ray *ray,
                               uint32_t result[4]) {
    enum { POINTER_FLAGS_SHIFT = 54 };
    if (hierarchy->has_pointer_flags && pointer >> POINTER_FLAGS_SHIFT)
        unsupported(wave, "culling by the flags of a node pointer");
    const unsigned type = pointer % 8, units = type == NODE_BOXES ? 2 : 1;
    if (type > NODE_BOXES) fault(wave, lane, "a BVH node of type %u is for the kernel to handle", type);
    if (pointer / 8 + units - 1 > hierarchy->last_unit)
        fault(wave, lane, "the node pointer 0x%" PRIx64 " is beyond the size of the BVH", pointer);
    const uint64_t address = hierarchy->base + pointer / 8 * NODE_UNIT;
    const uint8_t *node = global_bytes(wave, lane, address, units * NODE_UNIT, false);
    if (type < NODE_HALF_BOXES)
        intersect_triangle(hierarchy, node, type, ray, result);
    else
        intersect_boxes(hierarchy, node, type == NODE_HALF_BOXES, ray, result);
    return address;
}

// With 16 bits, gfx10 has the direction and then its inverse, and later chips have the two in pairs. RDNA 4's
// manual repeats the old order, but LLVM keeps the pairs.
static Ray read_ray(const Machine *machine, const uint8_t *numbers, bool is_half) {
    const bool is_paired = is_half && machine->generation >= GEN_GFX11;
    const uint8_t *directions = numbers + 4 * sizeof(float);
    Ray ray = {.extent = number_at(numbers, 0, false)};
    for (size_t axis = 0; axis < 3; axis++) {
        ray.origin[axis] = number_at(numbers, 1 + axis, false);
        ray.direction[axis] = number_at(directions, is_paired ? 2 * axis : axis, is_half);
        ray.inverse[axis] = number_at(directions, is_paired ? 2 * axis + 1 : 3 + axis, is_half);
    }
    return ray;
}

void run_intersection(Wave *wave, const Step *step) {
    const size_t pointer_bytes = ((const ImageAccess *)step->semantics.row)->words & WITH_WIDE_POINTER ? 8 : 4;
    const uint64_t exec = exec_of(wave);
    const Hierarchy hierarchy =
        exec ? read_hierarchy(wave, wave->sgprs + step->inst.src[SLOT_BASE]) : (Hierarchy){0};
    Reg registers[MOST_ADDRESS_DWORDS];
    const unsigned count = image_address_registers(wave->machine, step, registers);
    uint64_t addresses[MAX_LANES];
    FOR_LANES (lane, exec) {
        uint32_t operands[MOST_ADDRESS_DWORDS] = {0}, result[4];
        for (unsigned i = 0; i < count; i++) operands[i] = lanes_of(wave, registers[i])[lane];
        const Ray ray =
            read_ray(wave->machine, (const uint8_t *)operands + pointer_bytes, step->inst.modifiers & MOD_A16);
        addresses[lane] =
            intersect_node(wave, (int)lane, &hierarchy, load_le(operands, pointer_bytes), &ray, result);
        for (unsigned i = 0; i < 4; i++) lanes_of(wave, step->inst.dst[0] + i)[lane] = result[i];
    }
    if (wave->timing_trace) timing_note_access(wave, SPACE_GLOBAL, &(Access){.bytes = NODE_UNIT}, addresses, exec);
    counter_issue(wave, COUNTER_BVH, true, (RegRange){step->inst.dst[0], 4});
}
