// The operands of image and ray instructions (FORMAT_MIMG), whose sizes follow from the opcode, the dimension, the
// channel mask and the modifiers.
//
//   dst[0]        the channels that the mask selects, and with MOD_TFE or MOD_LWE a status dword. An atomic returns
//                 into its SLOT_DATA. With MOD_TFE or MOD_LWE, SLOT_TIED may repeat dst[0]
//   SLOT_ADDRESS  the whole address; with FORM_NSA its first operand, and `more_addresses` the others
//   SLOT_DATA     what a store or an atomic writes
//   SLOT_BASE     the image's or the tree's descriptor
//   SLOT_SAMPLER  the sampler's
//   control       see image_control. A ray instruction has zero, and no modifier but MOD_A16
//
// An image address has these parts, if the opcode's traits call for them: offsets, bias, the value to compare,
// gradients along x and then along y, coordinates, and the level or its clamp. With 16 bits, each set of gradients
// is packed by itself, and the level is packed with the coordinates. A ray is its node, extent, origin, direction
// and inverse direction.
//
// gfx12 has the NSA form alone, with FORM_NSA or without. Before gfx10 the dimension is the descriptor's: the
// encoding only tells whether it has slices, so the decoder gives DIM_1D or DIM_1D_ARRAY.
#pragma once

#include "isa/isa.h"

typedef enum ImageDim {
    DIM_1D,
    DIM_2D,
    DIM_3D,
    DIM_CUBE,
    DIM_1D_ARRAY,
    DIM_2D_ARRAY,
    DIM_2D_MSAA,
    DIM_2D_MSAA_ARRAY,
    DIM_COUNT
} ImageDim;

typedef struct DimInfo {
    uint8_t coordinates; // with the slice, face and fragment
    uint8_t gradients;   // along each of x and y
    bool has_slices;     // the `da` bit
} DimInfo;

extern const DimInfo dim_info[DIM_COUNT];

typedef enum ImageKind {
    IMAGE_KIND_LOAD,
    IMAGE_KIND_STORE,
    IMAGE_KIND_ATOMIC,
    IMAGE_KIND_QUERY,  // image_get_resinfo, whose address is the level alone
    IMAGE_KIND_SAMPLE, // image_get_lod too
    IMAGE_KIND_GATHER,
    IMAGE_KIND_RAY,
} ImageKind;

enum ImageTraits {
    TRAIT_OFFSET = 1 << 0,
    TRAIT_BIAS = 1 << 1,
    TRAIT_COMPARE = 1 << 2,
    TRAIT_GRADIENTS = 1 << 3,
    TRAIT_COARSE = 1 << 4,
    TRAIT_G16 = 1 << 5,
    TRAIT_LOD = 1 << 6, // a level of detail, or a mip level
    TRAIT_CLAMP = 1 << 7,
    TRAIT_LEVEL_ZERO = 1 << 8,
    TRAIT_PACKED = 1 << 9, // the texel's bits, without conversion
    TRAIT_SIGNED = 1 << 10,
    TRAIT_FOUR_TEXELS = 1 << 11, // gives one channel of four texels or fragments
    TRAIT_NODE64 = 1 << 12,
    // The address is the base (two dwords), extent and instance mask, origin, direction and node offsets. The
    // instruction also rewrites the origin and the direction, in place.
    TRAIT_INSTANCES = 1 << 13,
};

typedef struct ImageInfo {
    uint8_t kind;    // ImageKind
    uint16_t traits; // ImageTraits
} ImageInfo;

// The opcode must have FORMAT_MIMG.
ImageInfo isa_image_info(Opcode opcode);
// The first opcode of this kind with exactly these traits, or OPCODE_NONE.
Opcode isa_image_opcode(ImageKind kind, unsigned traits);

// Whether the sampler's half of the texture unit runs it. gfx12 encodes and counts those apart.
static inline bool isa_image_uses_sampler_path(Opcode opcode) {
    return opcode_info[opcode].src[SLOT_SAMPLER].class != CLASS_NONE || opcode == IMAGE_MSAA_LOAD;
}

// On gfx10 image_msaa_load reads the channels of one fragment, in spite of its trait.
static inline bool isa_image_gives_four_texels(const Target *target, Opcode opcode) {
    return isa_image_info(opcode).traits & TRAIT_FOUR_TEXELS &&
           !(opcode == IMAGE_MSAA_LOAD && target_is(target, ON_GFX10));
}

// An image of fragments has no levels, and no sampler reads it.
bool isa_image_takes_dim(Opcode opcode, ImageDim dim);

enum { IMAGE_MASK_BITS = 15, IMAGE_DIM_SHIFT = 4 };

static inline int32_t image_control(unsigned channel_mask, ImageDim dim) {
    return (int32_t)(channel_mask | dim << IMAGE_DIM_SHIFT);
}

static inline unsigned image_channel_mask(int32_t control) {
    return (unsigned)control & IMAGE_MASK_BITS;
}

static inline ImageDim image_dim(int32_t control) {
    return (ImageDim)((unsigned)control >> IMAGE_DIM_SHIFT & (DIM_COUNT - 1));
}

// These read the instruction's opcode, control, modifiers and form alone.
unsigned isa_image_data_dwords(const Target *target, const IsaInst *inst);
unsigned isa_image_address_dwords(const Target *target, const IsaInst *inst);
// Gives the size of each address operand, and returns how many there are.
unsigned isa_image_address_sizes(const Target *target, const IsaInst *inst, uint8_t dwords[ISA_MAX_ADDRESSES]);

// The first register of an address operand.
static inline Reg isa_image_address(const IsaInst *inst, unsigned index) {
    return index ? (Reg)(REG_VGPR0 + inst->more_addresses[index - 1]) : inst->src[SLOT_ADDRESS];
}
