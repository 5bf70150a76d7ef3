// The sizes of the operands of image and ray instructions.
#include "isa/image.h"

const DimInfo dim_info[DIM_COUNT] = {
    [DIM_1D] = {1, 1, false},      [DIM_2D] = {2, 2, false},           [DIM_3D] = {3, 3, false},
    [DIM_CUBE] = {3, 2, true},     [DIM_1D_ARRAY] = {2, 1, true},      [DIM_2D_ARRAY] = {3, 2, true},
    [DIM_2D_MSAA] = {3, 2, false}, [DIM_2D_MSAA_ARRAY] = {4, 2, true},
};

enum {
    OFFSET = TRAIT_OFFSET,
    BIAS = TRAIT_BIAS,
    COMPARE = TRAIT_COMPARE,
    GRADIENTS = TRAIT_GRADIENTS,
    COARSE = TRAIT_COARSE,
    G16 = TRAIT_G16,
    LOD = TRAIT_LOD,
    CLAMP = TRAIT_CLAMP,
    LEVEL_ZERO = TRAIT_LEVEL_ZERO,
    PACKED = TRAIT_PACKED,
    SIGNED = TRAIT_SIGNED,
    FOUR_TEXELS = TRAIT_FOUR_TEXELS,
    NODE64 = TRAIT_NODE64,
    INSTANCES = TRAIT_INSTANCES,
    FIRST_IMAGE_OPCODE = IMAGE_LOAD,
};

static const ImageInfo images[] = {
#define IMAGE(opcode, kind, traits) [(opcode) - FIRST_IMAGE_OPCODE] = {IMAGE_KIND_##kind, traits},
#include "isa/images.def"
#undef IMAGE
};

ImageInfo isa_image_info(Opcode opcode) {
    return images[opcode - FIRST_IMAGE_OPCODE];
}

Opcode isa_image_opcode(ImageKind kind, unsigned traits) {
    for (unsigned i = 0; i < COUNT_OF(images); i++)
        if (images[i].kind == kind && images[i].traits == traits) return (Opcode)(FIRST_IMAGE_OPCODE + i);
    return OPCODE_NONE;
}

bool isa_image_takes_dim(Opcode opcode, ImageDim dim) {
    ImageInfo image = isa_image_info(opcode);
    if (dim < DIM_2D_MSAA) return opcode != IMAGE_MSAA_LOAD;
    return image.kind == IMAGE_KIND_QUERY || (image.kind < IMAGE_KIND_QUERY && !(image.traits & LOD));
}

unsigned isa_image_data_dwords(const Target *target, const IsaInst *inst) {
    ImageInfo image = isa_image_info(inst->opcode);
    if (image.kind == IMAGE_KIND_RAY) return opcode_info[inst->opcode].dst[0].dwords;
    unsigned dwords = isa_image_gives_four_texels(target, inst->opcode)
                          ? 4
                          : MAX(count_ones(image_channel_mask(inst->control)), 1);
    if (inst->modifiers & MOD_D16 && !target_has(target, FEATURE_UNPACKED_D16)) dwords = (dwords + 1) / 2;
    return dwords + ((inst->modifiers & (MOD_TFE | MOD_LWE)) != 0);
}

enum { MAX_RAY_PARTS = 5 };

// The sizes of a ray's parts. A 16-bit direction is interleaved with its inverse.
static unsigned ray_parts(const IsaInst *inst, uint8_t dwords[MAX_RAY_PARTS]) {
    unsigned traits = isa_image_info(inst->opcode).traits;
    dwords[0] = traits & NODE64 ? 2 : 1;
    dwords[1] = traits & INSTANCES ? 2 : 1;
    dwords[2] = dwords[3] = 3;
    if (inst->modifiers & MOD_A16) return MAX_RAY_PARTS - 1;
    dwords[4] = !(traits & INSTANCES) ? 3 : inst->opcode == IMAGE_BVH_DUAL_INTERSECT_RAY ? 2 : 1;
    return MAX_RAY_PARTS;
}

unsigned isa_image_address_dwords(const Target *target, const IsaInst *inst) {
    ImageInfo image = isa_image_info(inst->opcode);
    unsigned dwords = count_ones(image.traits & (OFFSET | BIAS | COMPARE));
    if (image.kind == IMAGE_KIND_RAY) {
        uint8_t parts[MAX_RAY_PARTS];
        for (unsigned part = ray_parts(inst, parts); part--;) dwords += parts[part];
        return dwords;
    }
    DimInfo dim = dim_info[image_dim(inst->control)];
    bool is_narrow = inst->modifiers & MOD_A16;
    bool has_narrow_gradients = target_has(target, FEATURE_G16) ? image.traits & G16 : is_narrow;
    if (image.traits & GRADIENTS) dwords += 2 * (has_narrow_gradients ? (dim.gradients + 1U) / 2 : dim.gradients);
    unsigned last = (image.kind == IMAGE_KIND_QUERY ? 0 : dim.coordinates) + ((image.traits & (LOD | CLAMP)) != 0);
    return dwords + (is_narrow ? (last + 1) / 2 : last);
}

unsigned isa_image_address_sizes(const Target *target, const IsaInst *inst, uint8_t dwords[ISA_MAX_ADDRESSES]) {
    bool is_gfx12 = target_is(target, ON_GFX12);
    unsigned total = isa_image_address_dwords(target, inst), most = 1;
    if (target->chip->nsa_operands && (inst->form & FORM_NSA || is_gfx12)) {
        if (isa_image_info(inst->opcode).kind == IMAGE_KIND_RAY && target_has(target, FEATURE_PARTIAL_NSA))
            return ray_parts(inst, dwords);
        // gfx12 keeps the sampler in the place of an address.
        most = target->chip->nsa_operands - (is_gfx12 && isa_image_uses_sampler_path(inst->opcode));
    }
    unsigned count = MIN(total, most);
    memset(dwords, 1, count);
    dwords[count - 1] = (uint8_t)(total - count + 1);
    return count;
}
