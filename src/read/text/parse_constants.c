#include "read/text/parser.h"

Global *parse_global(Parser *parser) {
    const char *start = parser->at;
    Id id = parse_id(parser);
    Global **slot = (Global **)id_slot(parser, &parser->unit->globals, id);
    if (*slot) return *slot;
    if (!name_starts_with(name_of(id), "llvm."))
        reader_fail(parser->body.reader, loc_of(parser, start), "'%.*s' is not declared",
                    NAME_ARGS(spelling_at(start)));
    // An intrinsic needs no declaration.
    *slot = NEW(parser->body.reader->scratch, Global);
    **slot = (Global){.name = id.name, .unit = &parser->unit->unit, .is_intrinsic = true, .chosen = *slot};
    return *slot;
}

static Inst *parse_typed_constant(Parser *parser) {
    return parse_constant(parser, parse_value_type(parser));
}

// Constants up to a closing bracket. They stay valid until the next push on the reader's stack.
static Inst **parse_constant_list(Parser *parser, char close, uint32_t *count) {
    Reader *reader = parser->body.reader;
    uint32_t base = reader->stack.count;
    if (*parser->at != close) {
        do {
            (void)ACCEPT_WORD(parser, "inrange");
            VEC_PUSH(reader->scratch, reader->stack, parse_typed_constant(parser));
        } while (accept(parser, ','));
    }
    expect(parser, close);
    return pop_operands(reader, base, count);
}

static Inst *parse_aggregate(Parser *parser, Type type) {
    char open = *parser->at;
    advance_to(parser, parser->at + 1);
    bool is_packed = open == '<' && type_is_aggregate(type) && accept(parser, '{');
    uint32_t count;
    Inst **elements = parse_constant_list(parser, is_packed || open == '{' ? '}' : open == '<' ? '>' : ']', &count);
    if (is_packed) expect(parser, '>');
    return make_aggregate(&parser->body, type, elements, count);
}

static Inst *parse_gep_expression(Parser *parser) {
    if (ACCEPT_WORD(parser, "inrange")) skip_token(parser);
    expect(parser, '(');
    Type source = parse_type(parser);
    expect(parser, ',');
    if (*parser->at == ')') unexpected(parser, "a pointer");
    uint32_t count;
    Inst **operands = parse_constant_list(parser, ')', &count);
    return make_gep(&parser->body, 0, source, operands, count);
}

static Inst *parse_cast_expression(Parser *parser, Op op) {
    expect(parser, '(');
    Inst *value = parse_typed_constant(parser);
    EXPECT_WORD(parser, "to");
    Type type = parse_value_type(parser);
    expect(parser, ')');
    return make_cast(&parser->body, op, 0, type, value);
}

// The parser is past the mnemonic.
static Inst *parse_operation(Parser *parser, const Mnemonic *mnemonic) {
    Body *body = &parser->body;
    Op op = (Op)mnemonic->op;
    parse_flags(parser, UINT32_MAX);
    if (op == OP_PTRADD) return parse_gep_expression(parser);
    if (mnemonic->form == FORM_CAST) return parse_cast_expression(parser, op);
    Predicate predicate = op == OP_ICMP || op == OP_FCMP ? parse_predicate(parser, op == OP_FCMP) : FCMP_FALSE;
    expect(parser, '(');
    uint32_t count;
    Inst **args = parse_constant_list(parser, ')', &count);
    if (count == 1 && op == OP_FNEG) return make_inst(body, op, args[0]->type, 0, 0, args, 1);
    if (count == 2 && mnemonic->form <= FORM_FLOAT_BINARY) return make_binary(body, op, 0, args[0], args[1]);
    if (count == 2 && (op == OP_ICMP || op == OP_FCMP)) return make_compare(body, predicate, 0, args[0], args[1]);
    if (count == 2 && op == OP_EXTRACT_ELEMENT) return make_extract_element(body, args[0], args[1]);
    if (count == 3 && (op == OP_SELECT || op == OP_INSERT_ELEMENT))
        return make_inst(body, op, args[op == OP_SELECT]->type, 0, 0, args, 3);
    if (count == 3 && op == OP_SHUFFLE)
        return make_shuffle(body, args[0], args[1], make_mask(body, args[2]), type_lanes(args[2]->type));
    reader_fail(body->reader, body->loc, "%s with %u operands is not a constant expression", mnemonic->name, count);
}

Inst *parse_expression(Parser *parser) {
    Name word = peek_word(parser);
    if (name_is(word, "blockaddress") || name_is(word, "ptrauth"))
        reader_refuse(parser->body.reader, here(parser), "%.*s is not supported", NAME_ARGS(word));
    const Mnemonic *mnemonic = find_mnemonic(word);
    if (!mnemonic || mnemonic->form > FORM_OWN) unexpected(parser, "a value");
    advance_to(parser, word.data + word.length);
    parser->body.constant_depth++;
    Inst *value = parse_operation(parser, mnemonic);
    parser->body.constant_depth--;
    return value;
}

static Inst *parse_address(Parser *parser, Type type) {
    const char *start = parser->at;
    Global *global = parse_global(parser);
    bool has_own_space = global->kind == SYMBOL_VARIABLE;
    if (type != TYPE_POINTER(has_own_space ? global->space : type_space(type)))
        reader_fail(parser->body.reader, loc_of(parser, start), "'%.*s' is used as %s, but its type is %s",
                    NAME_ARGS(spelling_at(start)), spell_type(parser->body.reader, type),
                    spell_type(parser->body.reader, TYPE_POINTER(global->space)));
    return make_address(&parser->body, global, type_space(type));
}

// Those that may hold other constants.
static Inst *parse_compound(Parser *parser, Type type) {
    char first = *parser->at;
    if (first == '<' || first == '[' || first == '{') return parse_aggregate(parser, type);
    if (first == 'c' && parser->at[1] == '"') {
        parser->at++;
        return make_string(&parser->body, type, parse_string(parser));
    }
    if (ACCEPT_WORD(parser, "splat")) {
        expect(parser, '(');
        Inst *element = parse_typed_constant(parser);
        expect(parser, ')');
        return make_splat(&parser->body, type, element);
    }
    if (ACCEPT_WORD(parser, "dso_local_equivalent") || ACCEPT_WORD(parser, "no_cfi"))
        return parse_constant(parser, type);
    return parse_expression(parser);
}

Inst *parse_constant(Parser *parser, Type type) {
    Function *function = parser->body.function;
    Reader *reader = parser->body.reader;
    const char *start = parser->at;
    if (is_char(*start, CHAR_DIGIT) || *start == '-' || *start == '+') return parse_number_constant(parser, type);
    if (ACCEPT_WORD(parser, "poison") || ACCEPT_WORD(parser, "undef")) return ir_undef(function, type);
    if (type == TYPE_I1 && (ACCEPT_WORD(parser, "true") || ACCEPT_WORD(parser, "false")))
        return ir_const(function, type, *start == 't');
    if (type == TYPE_TOKEN && ACCEPT_WORD(parser, "none")) return ir_undef(function, type);
    require_value_type(reader, type, here(parser));
    if (ACCEPT_WORD(parser, "zeroinitializer")) return ir_zero(function, type);
    if (type == TYPE_POINTER(type_space(type)) && ACCEPT_WORD(parser, "null")) return ir_zero(function, type);
    if (*start == '@') return parse_address(parser, type);
    if ((*start == 'u' || *start == 's' || *start == 'f') && start[1] == '0' && start[2] == 'x')
        return parse_number_constant(parser, type);

    reader_enter(reader, here(parser));
    Inst *value = parse_compound(parser, type);
    reader_leave(reader);
    if (value->type != type)
        reader_fail(reader, loc_of(parser, start), "expected a constant of type %s, found one of type %s",
                    spell_type(reader, type), spell_type(reader, value->type));
    return value;
}
