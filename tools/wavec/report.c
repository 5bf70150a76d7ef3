#include "report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *const limit_names[] = {
    [WAVEC_LIMIT_WAVE_SLOTS] = "wave slots",
    [WAVEC_LIMIT_VGPRS] = "vgprs",
    [WAVEC_LIMIT_LDS] = "lds",
    [WAVEC_LIMIT_SGPRS] = "sgprs",
};

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("wavec: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate_or_die(size_t size) {
    void *memory = malloc(size);
    if (!memory) die("out of memory");
    return memory;
}

static bool is_continuation_byte(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// Text from the input must not steer the terminal.
static void print_plainly(FILE *stream, const char *text) {
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        fputc((*byte < ' ' && *byte != '\t') || *byte == 0x7f ? '?' : *byte, stream);
}

static void print_excerpt(const wavec_diagnostic *diagnostic) {
    print_plainly(stderr, diagnostic->excerpt);
    fputc('\n', stderr);
    for (uint32_t i = 0; i < diagnostic->excerpt_offset; i++) {
        char byte = diagnostic->excerpt[i];
        if (!is_continuation_byte(byte)) fputc(byte == '\t' ? '\t' : ' ', stderr);
    }
    fputs("^\n", stderr);
}

void print_diagnostics(const wavec_result *result) {
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        const wavec_diagnostic *diagnostic = result->diagnostics[i];
        print_plainly(stderr, diagnostic->file ? diagnostic->file : "wavec");
        if (diagnostic->line) fprintf(stderr, ":%u:%u", diagnostic->line, diagnostic->column);
        fputs(diagnostic->severity == WAVEC_SEVERITY_ERROR ? ": error: " : ": warning: ", stderr);
        print_plainly(stderr, diagnostic->message);
        fputc('\n', stderr);
        if (diagnostic->excerpt) print_excerpt(diagnostic);
    }
}

void print_pass_times(const wavec_result *result) {
    double total = 0;
    for (size_t i = 0; wavec_pass_name(i); i++) total += result->pass_seconds[i];
    fprintf(stderr, "%-26s %10s %7s\n", "pass", "ms", "share");
    for (size_t i = 0; wavec_pass_name(i); i++) {
        double seconds = result->pass_seconds[i];
        if (seconds > 0)
            fprintf(stderr, "%-26s %10.3f %6.1f%%\n", wavec_pass_name(i), seconds * 1e3, seconds / total * 100);
    }
    fprintf(stderr, "%-26s %10.3f\n", "total", total * 1e3);
}

void print_stats_table(FILE *stream, const wavec_result *result) {
    fputs("sgprs vgprs agprs sgpr-spills vgpr-spills scratch    lds    code occupancy limited-by kernel\n", stream);
    for (size_t i = 0; i < result->kernel_count; i++) {
        const wavec_kernel *kernel = result->kernels[i];
        fprintf(stream, "%5u %5u %5u %11u %11u %7u%c%6u %7u %9u %-10s ", kernel->sgprs, kernel->vgprs,
                kernel->agprs, kernel->sgpr_spills, kernel->vgpr_spills, kernel->scratch_bytes,
                kernel->has_dynamic_stack ? '+' : ' ', kernel->lds_bytes, kernel->code_bytes, kernel->occupancy,
                limit_names[kernel->occupancy_limit]);
        print_plainly(stream, kernel->name);
        fputc('\n', stream);
    }
}

// The bytes of the well-formed UTF-8 sequence of two or more at `text`, or zero.
static size_t utf8_length(const unsigned char *text) {
    if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
    unsigned lowest = text[0] == 0xe0 ? 0xa0 : text[0] == 0xf0 ? 0x90 : 0x80;
    unsigned highest = text[0] == 0xed ? 0x9f : text[0] == 0xf4 ? 0x8f : 0xbf;
    if (text[1] < lowest || text[1] > highest) return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if (!is_continuation_byte((char)text[i])) return 0;
    return length;
}

// A byte that is no UTF-8 is written as the character of that number.
static void print_json_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *byte = (const unsigned char *)text; *byte;) {
        size_t length = *byte >= ' ' && *byte < 0x7f && *byte != '"' && *byte != '\\' ? 1 : utf8_length(byte);
        if (length)
            fwrite(byte, 1, length, stream);
        else
            fprintf(stream, "\\u%04x", *byte);
        byte += length ? length : 1;
    }
    fputc('"', stream);
}

void print_stats_json(FILE *stream, const char *output_name, const wavec_result *result) {
    fputs("{\"output\": ", stream);
    print_json_string(stream, output_name);
    fputs(", \"kernels\": [", stream);
    for (size_t i = 0; i < result->kernel_count; i++) {
        const wavec_kernel *kernel = result->kernels[i];
        fputs(i ? ", {\"name\": " : "{\"name\": ", stream);
        print_json_string(stream, kernel->name);
        fprintf(stream, ", \"wave_size\": %u, \"max_workgroup_size\": %u", kernel->wave_size,
                kernel->max_workgroup_size);
        fprintf(stream, ", \"sgprs\": %u, \"vgprs\": %u, \"agprs\": %u", kernel->sgprs, kernel->vgprs,
                kernel->agprs);
        fprintf(stream, ", \"sgpr_spills\": %u, \"vgpr_spills\": %u", kernel->sgpr_spills, kernel->vgpr_spills);
        fprintf(stream, ", \"scratch_bytes\": %u, \"has_dynamic_stack\": %s", kernel->scratch_bytes,
                kernel->has_dynamic_stack ? "true" : "false");
        fprintf(stream, ", \"lds_bytes\": %u, \"code_bytes\": %u", kernel->lds_bytes, kernel->code_bytes);
        fprintf(stream, ", \"occupancy\": %u, \"occupancy_limit\": \"%s\"}", kernel->occupancy,
                limit_names[kernel->occupancy_limit]);
    }
    fputs("]}\n", stream);
}
