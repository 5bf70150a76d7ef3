// The public C API, as a program that embeds wavec sees it.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavec/wavec.h>

enum { KERNEL_COUNT = 24, STEPS = 200 };

static wavec_input module_of(const char *name, const char *text) {
    return (wavec_input){name, text, strlen(text), WAVEC_INPUT_MODULE};
}

static wavec_options for_gfx1100(void) {
    wavec_options options = WAVEC_OPTIONS_INIT;
    options.mcpu = "gfx1100";
    return options;
}

// Kernels of STEPS operations each, with types, symbols and source files that threads must share. From
// `first_refused` on, they hold assembly that wavec must refuse.
static char *many_kernels(int first_refused) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        fprintf(stream, "define amdgpu_kernel void @k%d(ptr addrspace(1) %%p) {\n", kernel);
        fprintf(stream, "%%v0 = call i32 @llvm.amdgcn.workitem.id.x()\n");
        for (int step = 1; step <= STEPS; step++)
            fprintf(stream, "%%v%d = %s i32 %%v%d, %d\n", step, step % 2 ? "mul" : "xor", step - 1,
                    2 * (kernel + step) + 1);
        if (kernel >= first_refused)
            fprintf(stream, "call void asm sideeffect \"no_such_opcode_%d\", \"\"()\n", kernel);
        fprintf(stream, "%%q = getelementptr [%d x i32], ptr addrspace(1) %%p, i32 1\n", kernel + 1);
        fprintf(stream, "store ptr addrspace(1) @outside%d, ptr addrspace(1) %%p\n", kernel / 2);
        fprintf(stream, "store i32 %%v%d, ptr addrspace(1) %%q, !dbg !DILocation(line: 1, scope: !%d)\n", STEPS,
                kernel);
        fprintf(stream, "ret void\n}\n!%d = !DISubprogram(file: !DIFile(filename: \"%d.cl\"))\n", kernel,
                kernel / 2);
        if (kernel % 2) fprintf(stream, "@outside%d = external addrspace(1) global i32\n", kernel / 2);
    }
    fclose(stream);
    return text;
}

typedef struct Fixture {
    wavec_context *context;
    char *text;
    wavec_input input;
    wavec_context *reference_context;
    const wavec_result *reference; // of `input`, on one thread
} Fixture;

static int set_up(void **state) {
    static Fixture fixture;
    fixture.context = wavec_context_create(NULL);
    fixture.text = many_kernels(KERNEL_COUNT);
    fixture.input = module_of("many.ll", fixture.text);
    fixture.reference_context = wavec_context_create(NULL);
    wavec_options options = for_gfx1100();
    fixture.reference = wavec_compile(fixture.reference_context, &fixture.input, 1, &options);
    *state = &fixture;
    return fixture.reference->status != WAVEC_OK;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    wavec_context_destroy(fixture->context);
    wavec_context_destroy(fixture->reference_context);
    free(fixture->text);
    return 0;
}

static bool matches_reference(const Fixture *fixture, const wavec_result *result) {
    return result->status == WAVEC_OK && result->output_size == fixture->reference->output_size &&
           !memcmp(result->output, fixture->reference->output, result->output_size);
}

static const wavec_diagnostic *error_of(const wavec_result *result, wavec_status status) {
    assert_int_equal(result->status, status);
    assert_null(result->output);
    assert_true(result->diagnostic_count > 0);
    const wavec_diagnostic *error = result->diagnostics[result->diagnostic_count - 1];
    assert_int_equal(error->severity, WAVEC_SEVERITY_ERROR);
    return error;
}

static void result_describes_each_kernel(void **state) {
    const wavec_result *result = ((Fixture *)*state)->reference;
    assert_memory_equal(result->output, "\177ELF", 4);
    assert_int_equal(result->diagnostic_count, 0);
    assert_null(result->pass_seconds);
    assert_int_equal(result->kernel_count, KERNEL_COUNT);
    assert_string_equal(result->kernels[3]->name, "k3");
    assert_int_equal(result->kernels[3]->wave_size, 32);
    assert_int_equal(result->kernels[3]->occupancy, 16);
    assert_true(result->kernels[3]->code_bytes >= 4 * STEPS);
}

static void errors_name_their_input_line_and_column(void **state) {
    Fixture *fixture = *state;
    char *text = strdup("\ndefine i32 @f() {\n  ret i32 %missing\n}\n");
    wavec_input inputs[] = {fixture->input, module_of("second.ll", text)};
    wavec_options options = for_gfx1100();
    const wavec_result *result = wavec_compile(fixture->context, inputs, 2, &options);
    free(text); // the result must not refer to it
    const wavec_diagnostic *error = error_of(result, WAVEC_INVALID_INPUT);
    assert_string_equal(error->file, "second.ll");
    assert_int_equal(error->line, 3);
    assert_int_equal(error->column, 11);
    assert_string_equal(error->excerpt + error->excerpt_offset, "%missing");
    assert_true(matches_reference(fixture, wavec_compile(fixture->context, &fixture->input, 1, &options)));
}

// Each prefix lies in a block of its exact size, so that a sanitizer sees any read past its end.
static void cut_off_input_is_refused(void **state) {
    Fixture *fixture = *state;
    const char *text = "define amdgpu_kernel void @k(ptr %p) { store float 1.0e0, ptr %p ret void }";
    wavec_options options = for_gfx1100();
    for (size_t size = 1; size < strlen(text); size++) {
        char *prefix = memcpy(malloc(size), text, size);
        wavec_input input = {NULL, prefix, size, WAVEC_INPUT_MODULE};
        assert_int_not_equal(wavec_compile(fixture->context, &input, 1, &options)->status, WAVEC_OK);
        free(prefix);
    }
}

static void invalid_options_are_refused(void **state) {
    Fixture *fixture = *state;
    enum { COUNT = 9 };
    wavec_options invalid[COUNT];
    for (size_t i = 0; i < COUNT; i++) invalid[i] = for_gfx1100();
    invalid[0].size = 0;
    invalid[1].opt_level = 4;
    invalid[2].mcpu = "sm_90";
    invalid[3].mattr = "+xnack";
    invalid[4].filetype = (wavec_filetype)3;
    invalid[5].code_object_version = 4;
    invalid[6].debug_flags = 1U << 31;
    invalid[7].print_after = "all";
    invalid[8].disable_passes = "legalize";
    for (size_t i = 0; i < COUNT; i++)
        error_of(wavec_compile(fixture->context, &fixture->input, 1, &invalid[i]), WAVEC_INVALID_OPTIONS);
    wavec_options options = for_gfx1100();
    error_of(wavec_compile(fixture->context, &fixture->input, 1, NULL), WAVEC_INVALID_OPTIONS);
    error_of(wavec_compile(fixture->context, NULL, 0, &options), WAVEC_INVALID_OPTIONS);
}

static void options_from_a_newer_header_work_while_unused(void **state) {
    Fixture *fixture = *state;
    struct {
        wavec_options known;
        uint64_t newer;
    } options = {for_gfx1100(), 0};
    options.known.size = sizeof options;
    assert_true(matches_reference(fixture, wavec_compile(fixture->context, &fixture->input, 1, &options.known)));
    options.newer = 1;
    error_of(wavec_compile(fixture->context, &fixture->input, 1, &options.known), WAVEC_INVALID_OPTIONS);
}

static void thread_count_changes_neither_bytes_nor_error(void **state) {
    Fixture *fixture = *state;
    char *text = many_kernels(5);
    wavec_input refused = module_of("refused.ll", text);
    wavec_options options = for_gfx1100();
    for (options.threads = 0; options.threads < 2 * KERNEL_COUNT; options.threads = 2 * options.threads + 1) {
        assert_true(matches_reference(fixture, wavec_compile(fixture->context, &fixture->input, 1, &options)));
        const wavec_result *result = wavec_compile(fixture->context, &refused, 1, &options);
        assert_int_equal(result->diagnostic_count, 1);
        assert_non_null(strstr(result->diagnostics[0]->excerpt, "no_such_opcode_5"));
    }
    free(text);
}

static void *compile_in_own_context(void *fixture) {
    wavec_context *context = wavec_context_create(NULL);
    wavec_options options = for_gfx1100();
    bool matches = matches_reference(fixture, wavec_compile(context, &((Fixture *)fixture)->input, 1, &options));
    wavec_context_destroy(context);
    return matches ? fixture : NULL;
}

static void contexts_compile_at_once(void **state) {
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_in_own_context, *state), 0);
    for (size_t i = 0; i < 4; i++) {
        void *matched = NULL;
        pthread_join(threads[i], &matched);
        assert_non_null(matched);
    }
}

static bool count_down(void *questions_left) {
    return atomic_fetch_sub((atomic_int *)questions_left, 1) <= 0;
}

static void cancelling_stops_at_any_pass(void **state) {
    Fixture *fixture = *state;
    atomic_int questions_left;
    wavec_options options = for_gfx1100();
    options.is_cancelled = count_down;
    options.user = &questions_left;
    for (int questions = 0; questions < 40; questions++) {
        atomic_init(&questions_left, questions);
        options.threads = 1 + questions % 3;
        error_of(wavec_compile(fixture->context, &fixture->input, 1, &options), WAVEC_CANCELLED);
    }
    atomic_init(&questions_left, INT32_MAX);
    assert_true(matches_reference(fixture, wavec_compile(fixture->context, &fixture->input, 1, &options)));
}

typedef struct Heap {
    atomic_long allocations, live_bytes;
    long failing_allocation;
} Heap;

// Fills memory with junk, so that output which depends on uninitialized memory differs from the reference.
static void *allocate(void *user, size_t size) {
    Heap *heap = user;
    if (atomic_fetch_add(&heap->allocations, 1) == heap->failing_allocation) return NULL;
    atomic_fetch_add(&heap->live_bytes, (long)size);
    return memset(malloc(size), 0xa5, size);
}

static void release(void *user, void *memory, size_t size) {
    atomic_fetch_sub(&((Heap *)user)->live_bytes, (long)size);
    free(memory);
}

// Returns false once the compilation needs fewer allocations than that.
static bool fail_one_allocation(const Fixture *fixture, long index, unsigned threads) {
    Heap heap = {.failing_allocation = index};
    wavec_context *context = wavec_context_create(&(wavec_allocator){allocate, release, &heap});
    assert_true(context || index == 0);
    if (!context) return true;
    wavec_options options = for_gfx1100();
    options.threads = threads;
    const wavec_result *result = wavec_compile(context, &fixture->input, 1, &options);
    bool has_failed = heap.allocations > index;
    if (has_failed) {
        assert_string_equal(error_of(result, WAVEC_OUT_OF_MEMORY)->message, "out of memory");
        result = wavec_compile(context, &fixture->input, 1, &options);
    }
    assert_true(matches_reference(fixture, result));
    wavec_context_destroy(context);
    assert_int_equal(heap.live_bytes, 0);
    return has_failed;
}

static void each_allocation_may_fail(void **state) {
    for (unsigned threads = 1; threads <= 2; threads++) {
        long index = 0;
        while (fail_one_allocation(*state, index, threads)) index++;
        assert_true(index > 3);
    }
}

static void a_context_reuses_its_memory(void **state) {
    Fixture *fixture = *state;
    Heap heap = {.failing_allocation = -1};
    wavec_context *context = wavec_context_create(&(wavec_allocator){allocate, release, &heap});
    wavec_options options = for_gfx1100();
    for (int i = 0; i < 3; i++) wavec_compile(context, &fixture->input, 1, &options);
    long settled = heap.allocations;
    for (int i = 0; i < 5; i++)
        assert_true(matches_reference(fixture, wavec_compile(context, &fixture->input, 1, &options)));
    assert_int_equal(heap.allocations, settled);
    wavec_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(result_describes_each_kernel),
        cmocka_unit_test(errors_name_their_input_line_and_column),
        cmocka_unit_test(cut_off_input_is_refused),
        cmocka_unit_test(invalid_options_are_refused),
        cmocka_unit_test(options_from_a_newer_header_work_while_unused),
        cmocka_unit_test(thread_count_changes_neither_bytes_nor_error),
        cmocka_unit_test(contexts_compile_at_once),
        cmocka_unit_test(cancelling_stops_at_any_pass),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_context_reuses_its_memory),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
