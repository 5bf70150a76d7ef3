// The names of a function's values and blocks.
#include "ir/cfg.h"
#include "read/text/parser.h"

static void *tagged(void *pointer, unsigned tags) {
    return (char *)pointer + tags;
}

static unsigned tags_of(const void *entry) {
    return (uintptr_t)entry & LOCAL_TAGS;
}

static void *untagged(void *entry) {
    return (char *)entry - tags_of(entry);
}

static _Noreturn void reject_name(const Parser *parser, const char *at, const char *cause) {
    reader_fail(parser->body.reader, loc_of(parser, at), "'%.*s' %s", NAME_ARGS(spelling_at(at)), cause);
}

void start_locals(Parser *parser, size_t size) {
    IdTable *locals = &parser->unit->locals;
    locals->dense_limit = (uint32_t)(size / 16 + 16);
    locals->dense_count = MIN(locals->dense_capacity, locals->dense_limit);
    if (locals->dense_count) memset(locals->dense, 0, locals->dense_count * sizeof *locals->dense);
    names_clear(&locals->names, (uint32_t)(size / 48));
}

static void **definition_slot(Parser *parser, const char *at, const Id *id, unsigned kind) {
    Id own = id ? *id : (Id){.number = parser->next_number};
    if (!own.is_named) {
        if (UNLIKELY(own.number < parser->next_number))
            reader_fail(parser->body.reader, loc_of(parser, at),
                        "'%.*s' is out of order: the next free number is %u", NAME_ARGS(spelling_at(at)),
                        parser->next_number);
        parser->next_number = (uint32_t)own.number + 1;
    }
    void **slot = id_slot(parser, &parser->unit->locals, own);
    if (UNLIKELY(*slot && tags_of(*slot) != (LOCAL_IS_FORWARD | kind)))
        reject_name(parser, at,
                    tags_of(*slot) & LOCAL_IS_FORWARD ? "is used as both a value and a block" : "is defined twice");
    return slot;
}

void define_local(Parser *parser, const char *at, const Id *id, Inst *value) {
    void **slot = definition_slot(parser, at, id, 0);
    if (*slot) body_define(&parser->body, untagged(*slot), value);
    *slot = value;
}

Inst *parse_local_slowly(Parser *parser, const char *at, Id id, Type type) {
    Reader *reader = parser->body.reader;
    void **slot = id_slot(parser, &parser->unit->locals, id);
    if (!*slot) {
        Inst *placeholder = body_placeholder(&parser->body, type);
        placeholder->loc = loc_of(parser, at);
        *slot = tagged(placeholder, LOCAL_IS_FORWARD);
        VEC_PUSH(reader->scratch, parser->forward_uses, (ForwardUse){at, id});
    }
    if (tags_of(*slot) & LOCAL_IS_BLOCK) reject_name(parser, at, "is a block, not a value");
    Inst *value = untagged(*slot);
    if (value->type != type)
        reader_fail(reader, loc_of(parser, at), "'%.*s' is used as %s, but its type is %s",
                    NAME_ARGS(spelling_at(at)), spell_type(reader, type), spell_type(reader, value->type));
    return value;
}

Block *parse_block_name(Parser *parser) {
    const char *at = parser->at;
    if (*at != '%') unexpected(parser, "the name of a block");
    Id id = parse_id(parser);
    void **slot = id_slot(parser, &parser->unit->locals, id);
    if (!*slot) {
        *slot = tagged(ir_new_block(parser->body.function), LOCAL_IS_BLOCK | LOCAL_IS_FORWARD);
        VEC_PUSH(parser->body.reader->scratch, parser->forward_uses, (ForwardUse){at, id});
    }
    if (!(tags_of(*slot) & LOCAL_IS_BLOCK)) reject_name(parser, at, "is a value, not a block");
    return untagged(*slot);
}

void start_block(Parser *parser, const char *at, const Id *id) {
    void **slot = definition_slot(parser, at, id, LOCAL_IS_BLOCK);
    parser->body.block = *slot ? untagged(*slot) : ir_new_block(parser->body.function);
    *slot = tagged(parser->body.block, LOCAL_IS_BLOCK);
}

void check_forward_uses(Parser *parser) {
    VEC_FOR (use, parser->forward_uses)
        if (tags_of(*id_slot(parser, &parser->unit->locals, use->id)) & LOCAL_IS_FORWARD)
            reject_name(parser, use->at, "is not defined");
}
