#include "driver/pipeline.h"

#include "driver/dump.h"
#include "ir/print.h"
#include "ir/verify.h"

void worker_begin(Worker *worker, Compilation *compilation, const Allocator *allocator) {
    *worker = (Worker){.compilation = compilation,
                       .function_arena = worker->function_arena,
                       .scratch = worker->scratch,
                       .kept = worker->kept,
                       .next = worker->next};
    Arena *arenas[] = {&worker->function_arena, &worker->scratch, &worker->kept};
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        arenas[i]->failure = &worker->failure;
        arenas[i]->allocator = allocator;
        arena_reset(arenas[i]);
    }
}

void worker_free(Worker *worker) {
    arena_free(&worker->function_arena);
    arena_free(&worker->scratch);
    arena_free(&worker->kept);
}

static void send_dump(Worker *worker, Subject subject) {
    const Compilation *compilation = worker->compilation;
    Text text = {.arena = &worker->scratch};
    text_printf(&text, "; *** after %s ***\n", worker->pass->name);
    if (worker->pass == &passes[PASS_INDEX_structure_control_flow]) subject.structured_for = &compilation->settings;
    dump_subject(&text, &compilation->module, subject, compilation->options.debug_flags & WAVEC_DEBUG_MARK_ORIGINS);
    compilation->options.dump(compilation->options.user, text.data, text.size);
    arena_reset(&worker->scratch);
}

static void verify_subject(Worker *worker, Subject subject) {
    worker->is_verifying = true;
    if (subject.machine) {
        mir_verify(subject.machine);
    } else if (subject.function) {
        ir_verify(subject.function);
    } else {
        VEC_FOR (symbol, worker->compilation->module.symbols) {
            if (!(*symbol)->is_defined || !symbol_function(*symbol)) continue;
            ir_verify(symbol_function(*symbol));
            arena_reset(&worker->scratch);
        }
    }
    arena_reset(&worker->scratch);
    worker->is_verifying = false;
}

// Returns false if the plan leaves the pass out.
static bool begin_pass(Worker *worker, const Pass *pass) {
    const wavec_options *options = &worker->compilation->options;
    if (!worker->compilation->plan.runs[pass - passes]) return false;
    worker->pass = pass;
    if (options->is_cancelled && options->is_cancelled(options->user)) {
        worker->is_cancelled = true;
        fail(&worker->failure, FAILURE_INPUT, LOC_NONE, "cancelled");
    }
    if (options->debug_flags & WAVEC_DEBUG_TIME_PASSES) worker->pass_start = thread_cpu_seconds();
    return true;
}

static void end_pass(Worker *worker, Subject subject) {
    const Compilation *compilation = worker->compilation;
    size_t index = (size_t)(worker->pass - passes);
    if (compilation->options.debug_flags & WAVEC_DEBUG_TIME_PASSES)
        worker->pass_seconds[index] += thread_cpu_seconds() - worker->pass_start;
    arena_reset(&worker->scratch);
    if (worker->pass->kind >= PASS_ENCODE) return;
    if (compilation->plan.prints[index]) send_dump(worker, subject);
    if (compilation->options.debug_flags & WAVEC_DEBUG_VERIFY_EACH) verify_subject(worker, subject);
}

void run_reader(Worker *worker, const Source *sources, size_t source_count) {
    const Pass *pass = &passes[PASS_INDEX_read_module];
    begin_pass(worker, pass);
    pass->run_READ(&worker->compilation->module, sources, source_count, &worker->scratch);
    end_pass(worker, (Subject){0});
}

void run_module_passes(Worker *worker) {
    Compilation *compilation = worker->compilation;
    Module *module = &compilation->module;
    for (const Pass *pass = passes; pass->kind <= PASS_MODULE; pass++) {
        if (pass->kind != PASS_MODULE || !begin_pass(worker, pass)) continue;
        pass->run_MODULE(module, &compilation->settings, &worker->scratch);
        end_pass(worker, (Subject){0});
    }
    compilation->codes = NEW_ARRAY(module->arena, const FunctionCode *, module->symbols.count);
    VEC_FOR (symbol, module->symbols)
        if ((*symbol)->is_defined && symbol_function(*symbol))
            VEC_PUSH(module->arena, compilation->functions, symbol_function(*symbol));
}

static void compile_function(Worker *worker, Function *function) {
    Compilation *compilation = worker->compilation;
    const Settings *settings = &compilation->settings;
    bool keeps_body = compilation->plan.last_kind < PASS_SELECT;
    function->arena = keeps_body ? &worker->kept : &worker->function_arena;
    function->scratch = &worker->scratch;
    worker->function = function;

    Subject subject = {function, NULL};
    for (const Pass *pass = passes; pass->kind <= PASS_ENCODE; pass++) {
        if (pass->kind < PASS_FUNCTION || !begin_pass(worker, pass)) continue;
        switch (pass->kind) {
        case PASS_FUNCTION: pass->run_FUNCTION(function, settings); break;
        case PASS_SELECT: subject.machine = pass->run_SELECT(function, settings); break;
        case PASS_MACHINE: pass->run_MACHINE(subject.machine); break;
        default: compilation->codes[function->symbol.id] = pass->run_ENCODE(subject.machine, &worker->kept); break;
        }
        end_pass(worker, subject);
    }
    if (keeps_body) return;
    if (compilation->plan.last_kind < PASS_ENCODE) mir_print(&compilation->stopped_code, subject.machine);
    function->blocks = (BlockVec){0};
    arena_reset(&worker->function_arena);
}

// Functions are taken in order, so all those before one that fails are compiled to their end.
static void compile_remaining_functions(Worker *worker) {
    Compilation *compilation = worker->compilation;
    while (!atomic_load(&compilation->has_failed)) {
        unsigned index = atomic_fetch_add(&compilation->next_function, 1);
        if (index >= compilation->functions.count) break;
        compile_function(worker, compilation->functions.items[index]);
    }
    worker->function = NULL;
}

static void *work(void *argument) {
    Worker *worker = argument;
    if (setjmp(worker->failure.jump)) {
        worker->has_failed = true;
        atomic_store(&worker->compilation->has_failed, true);
        return NULL;
    }
    compile_remaining_functions(worker);
    return NULL;
}

Worker *run_function_passes(Worker *first, size_t helper_count) {
    Worker *idle = first->next;
    for (size_t i = 0; i < helper_count && thread_start(&idle->thread, work, idle); i++) idle = idle->next;
    work(first);
    Worker *failed = first->has_failed ? first : NULL;
    for (Worker *helper = first->next; helper != idle; helper = helper->next) {
        thread_join(helper->thread);
        for (size_t pass = 0; pass < PASS_COUNT; pass++) first->pass_seconds[pass] += helper->pass_seconds[pass];
        if (helper->has_failed && (!failed || helper->function->symbol.id < failed->function->symbol.id))
            failed = helper;
    }
    return failed;
}

EmittedModule run_emitter(Worker *worker) {
    static const FileKind file_kinds[] = {
        [WAVEC_FILETYPE_HSACO] = FILE_CODE_OBJECT,
        [WAVEC_FILETYPE_OBJ] = FILE_RELOCATABLE,
        [WAVEC_FILETYPE_ASM] = FILE_ASSEMBLY,
    };
    Compilation *compilation = worker->compilation;
    const Pass *pass = &passes[PASS_INDEX_emit_module];
    if (!begin_pass(worker, pass)) {
        if (compilation->plan.last_kind < PASS_SELECT)
            ir_print_module(&compilation->stopped_code, &compilation->module);
        return (EmittedModule){.file = compilation->stopped_code};
    }
    // The functions are done with their arena, and its pages are already in memory.
    EmittedModule emitted = pass->run_EMIT(&compilation->module, &compilation->settings, compilation->codes,
                                           file_kinds[compilation->options.filetype], &worker->function_arena);
    end_pass(worker, (Subject){0});
    return emitted;
}
