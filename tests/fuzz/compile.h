// What the targets that run the whole compiler share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "wavec/wavec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The context's memory is capped, as a host program might cap it.
enum { LARGEST_ALLOCATION = 256 << 20 };

static inline void *allocate(void *user, size_t size) {
    (void)user;
    return size > LARGEST_ALLOCATION ? NULL : malloc(size);
}

static inline void release(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

// The first byte of an input names the chip, from '0' on, and the second the other options.
enum { OPTION_BYTES = 2 };

static inline wavec_options options_from(const uint8_t *data) {
    size_t chip_count = 1;
    while (wavec_chip_name(chip_count)) chip_count++;
    wavec_options options = WAVEC_OPTIONS_INIT;
    options.mcpu = wavec_chip_name((uint8_t)(data[0] - '0') % chip_count);
    options.opt_level = data[1] & 1 ? 0 : 3;
    options.filetype = data[1] & 2 ? WAVEC_FILETYPE_ASM : WAVEC_FILETYPE_HSACO;
    options.mattr = data[1] & 4 ? "+wavefrontsize64" : NULL;
    options.debug_flags = WAVEC_DEBUG_VERIFY_EACH | (data[1] & 8 ? WAVEC_DEBUG_STRESS_REGISTERS : 0);
    return options;
}

// Any input must give code or a refusal, never an internal error.
static inline void compile_or_refuse(const wavec_options *options, const void *text, size_t size) {
    static wavec_context *context;
    if (!context) context = wavec_context_create(&(wavec_allocator){allocate, release, NULL});
    const wavec_result *result = wavec_compile(context, &(wavec_input){.data = text, .size = size}, 1, options);
    if (result->status == WAVEC_INTERNAL_ERROR) {
        (void)fprintf(stderr, "-mcpu=%s -O%u -mattr=%s%s: %s\n", options->mcpu, options->opt_level,
                      options->mattr ? options->mattr : "",
                      options->debug_flags & WAVEC_DEBUG_STRESS_REGISTERS ? " -stress-registers" : "",
                      result->diagnostics[result->diagnostic_count - 1]->message);
        abort();
    }
}
