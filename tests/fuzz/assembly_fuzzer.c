// A libFuzzer target for inline assembly, from its constraints to its bytes. An input is two bytes of options, a
// line of constraints, and the assembly text.
#include <string.h>

#include "compile.h"

static const char *const operand_types[] = {"i32", "i64", "half", "<4 x i32>", "i1", "<3 x float>", "i16", "ptr"};

static void print_string(FILE *out, const uint8_t *start, const uint8_t *end) {
    (void)fputc('"', out);
    for (; start < end; start++) (void)fprintf(out, "\\%02X", *start);
    (void)fputc('"', out);
}

// The assembly has one result and two inputs of one type, and a constant.
static void print_kernel(FILE *out, const char *type, const uint8_t *start, const uint8_t *newline,
                         const uint8_t *end) {
    (void)fprintf(out, "define amdgpu_kernel void @k(ptr addrspace(1) %%p, %s %%uniform) {\n", type);
    (void)fprintf(out, "%%loaded = load volatile %s, ptr addrspace(1) %%p\n", type);
    (void)fprintf(out, "%%result = call %s asm sideeffect ", type);
    print_string(out, newline + 1, end);
    (void)fputc(',', out);
    print_string(out, start, newline);
    (void)fprintf(out, "(%s %%loaded, %s %%uniform, i32 5)\n", type, type);
    (void)fprintf(out, "store %s %%result, ptr addrspace(1) %%p\nret void\n}\n", type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = size > OPTION_BYTES ? memchr(data + OPTION_BYTES, '\n', size - OPTION_BYTES) : NULL;
    if (!newline) return -1;
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    print_kernel(out, operand_types[(data[1] >> 4) % 8], data + OPTION_BYTES, newline, data + size);
    (void)fclose(out);
    wavec_options options = options_from(data);
    compile_or_refuse(&options, text, length);
    free(text);
    return 0;
}
