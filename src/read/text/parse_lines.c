// Follows !dbg from a DILocation through its scope to a DIFile. Nothing here fails: a node is searched for the few
// fields that matter, and what it says is kept for its next use.
#include "read/lines.h"
#include "read/text/parser.h"

#define NO_NUMBER UINT64_MAX

// Where each value starts; NULL if it is absent.
typedef struct Fields {
    const char *line, *column, *scope, *file, *filename, *directory;
} Fields;

typedef enum Role { ROLE_LOCATION, ROLE_SCOPE, ROLE_FILE } Role;

typedef struct DebugNode {
    Role role;
    SourcePosition position; // of a scope or a file: the file alone
} DebugNode;

// NULL unless the string ends on its line.
static const char *string_end(const char *quote) {
    const char *end = quote + 1 + strcspn(quote + 1, "\"\n");
    return *end == '"' ? end : NULL;
}

static void note_field(Fields *fields, Name name, const char *value) {
    if (name_equals(name, NAME("line"))) fields->line = value;
    if (name_equals(name, NAME("column"))) fields->column = value;
    if (name_equals(name, NAME("scope"))) fields->scope = value;
    if (name_equals(name, NAME("file"))) fields->file = value;
    if (name_equals(name, NAME("filename"))) fields->filename = value;
    if (name_equals(name, NAME("directory"))) fields->directory = value;
}

// Stops at any further parenthesis, so that a node that is never closed does not run on through all the others.
static Fields find_fields(const char *node) {
    Fields fields = {0};
    const char *at = name_end(node + 1);
    while (*at == ' ') at++;
    if (*at++ != '(') return fields;
    for (;;) {
        const char *word = at;
        at = name_end(at);
        if (*at == ':') {
            Name name = {word, (size_t)(at++ - word)};
            while (*at == ' ') at++;
            note_field(&fields, name, at);
            continue;
        }
        if (*at == '"') at = string_end(at);
        if (!at || !*at || *at == '(' || *at == ')') return fields;
        at++;
    }
}

// At most ten digits.
static uint64_t number_at(const char *start) {
    uint64_t number = 0;
    const char *at = start;
    while (is_char(*at, CHAR_DIGIT)) number = number * 10 + (uint64_t)(*at++ - '0');
    return at == start || at - start > 10 ? NO_NUMBER : number;
}

// Takes a field as LLVM writes it: its label, a number, and a comma.
static inline const char *skip_plain_field(const char *at, Name label, const char **value) {
    if (!at || memcmp(at, label.data, label.length) != 0) return NULL;
    *value = at + label.length;
    at = name_end(*value);
    return *at == ',' ? at : NULL;
}

// Most nodes are locations that start alike.
static Fields find_location_fields(const char *node) {
    Fields fields = {0};
    const char *at = skip_plain_field(node, NAME("!DILocation(line: "), &fields.line);
    at = skip_plain_field(at, NAME(", column: "), &fields.column);
    if (!at || memcmp(at, ", scope: !", 10) != 0) return find_fields(node);
    fields.scope = at + 9;
    return fields;
}

static Name string_at(TextUnit *unit, const char *at) {
    if (!at || *at != '"' || !string_end(at)) return NAME("");
    Parser parser = parser_at(unit, at);
    return parse_string(&parser);
}

static SourcePosition follow(const Parser *parser, const char *reference, Role role);

static SourcePosition read_node(const Parser *parser, const char *node, Role role) {
    Fields fields = role == ROLE_LOCATION ? find_location_fields(node) : find_fields(node);
    if (role == ROLE_LOCATION)
        return lines_position(follow(parser, fields.scope, ROLE_SCOPE).file,
                              fields.line ? number_at(fields.line) : 0,
                              fields.column ? number_at(fields.column) : 0);
    if (role == ROLE_SCOPE) return follow(parser, fields.file, ROLE_FILE);
    return (SourcePosition){.file = lines_add_file(parser->body.reader, string_at(parser->unit, fields.directory),
                                                   string_at(parser->unit, fields.filename))};
}

// Each role leads only to the next, so this goes three deep at most.
static SourcePosition follow(const Parser *parser, const char *reference, Role role) {
    if (!reference || *reference != '!') return (SourcePosition){0};
    uint64_t number = number_at(reference + 1);
    if (number > UINT32_MAX) return read_node(parser, reference, role);

    TextUnit *unit = parser->unit;
    Id id = {.number = (uint32_t)number};
    DebugNode *node = *id_slot(parser, &unit->debug_nodes, id);
    if (!node) {
        const char *definition = *id_slot(parser, &unit->node_positions, id);
        *id_slot(parser, &unit->debug_nodes, id) = node = NEW(parser->body.reader->scratch, DebugNode);
        node->role = role;
        if (definition) node->position = read_node(parser, definition, role);
    }
    return node->role == role ? node->position : (SourcePosition){0};
}

// Neighbouring instructions mostly name the same node, as in "!21" at the end of a line. That needs no look-up.
static bool repeats_location(Parser *parser) {
    uint64_t characters = eight_characters(parser->at);
    size_t length =
        1 + (parser->at[0] == '!' && is_char(parser->at[1], CHAR_DIGIT) ? scan_digits(parser->at + 1).count : 0);
    uint64_t spelling = length > 1 && length < sizeof characters ? characters & low_mask(8 * (unsigned)length) : 0;
    bool repeats =
        spelling && spelling == parser->last_location && lines_extend(parser->body.reader, parser->body.loc);
    parser->last_location = spelling;
    if (repeats) advance_to(parser, parser->at + length);
    return repeats;
}

void parse_debug_location(Parser *parser) {
    if (repeats_location(parser)) return;
    const char *reference = parser->at;
    const DebugNode *known = NULL;
    if (*reference == '!' && is_char(reference[1], CHAR_DIGIT)) {
        Id id;
        parse_node_id(parser, &id);
        known = *id_slot(parser, &parser->unit->debug_nodes, id);
    } else {
        parse_attached_node(parser, ATTACHMENT_OTHER);
    }
    lines_add(parser->body.reader, parser->body.loc,
              known && known->role == ROLE_LOCATION ? known->position : follow(parser, reference, ROLE_LOCATION));
}
