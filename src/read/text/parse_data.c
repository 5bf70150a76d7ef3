// Tables of numbers and strings, straight into their bytes. Making a constant of each element costs many times
// more.
#include "read/text/parser.h"

enum { MOST_DIMENSIONS = 8, MOST_BYTES_PER_CHARACTER = 4 };

static bool parse_into(Parser *parser, Type type, uint8_t *data, unsigned dimensions);

static bool parse_elements(Parser *parser, const Aggregate array, uint8_t *data, unsigned dimensions) {
    Type element = array.fields[0];
    if (element == TYPE_I8 && *parser->at == 'c' && parser->at[1] == '"') {
        parser->at++;
        Name string = parse_string(parser);
        if (string.length == array.count) memcpy(data, string.data, string.length);
        return string.length == array.count;
    }
    if (!array.count || !accept(parser, '[')) return false;
    uint64_t stride = array.size / array.count;
    for (uint64_t i = 0; i < array.count; i++) {
        if (*parser->at == ']' || parse_type(parser) != element) return false;
        if (!parse_into(parser, element, data + i * stride, dimensions + 1)) return false;
        if (!accept(parser, i + 1 < array.count ? ',' : ']')) return false;
    }
    return true;
}

static bool parse_into(Parser *parser, Type type, uint8_t *data, unsigned dimensions) {
    if (type_is_aggregate(type)) {
        const Aggregate *array = type_aggregate(&parser->body.reader->module->types, type);
        if (dimensions && ACCEPT_WORD(parser, "zeroinitializer")) return true;
        return array->is_array && dimensions < MOST_DIMENSIONS && parse_elements(parser, *array, data, dimensions);
    }
    uint64_t bits;
    if (!is_table_element(type) || !accept_plain_number(parser, type, &bits)) return false;
    store_table_element(data, type, bits);
    return true;
}

const uint8_t *accept_table(Parser *parser, Type type, size_t text_size) {
    Module *module = parser->body.reader->module;
    const char *start = parser->at;
    if (!type_is_aggregate(type) || (*start != '[' && *start != 'c')) return NULL;
    uint64_t size = type_alloc_size(&module->types, type);
    if (size > MIN(text_size * MOST_BYTES_PER_CHARACTER, LARGEST_INITIALIZER)) return NULL;
    uint8_t *data = arena_zalloc(module->arena, size);
    if (parse_into(parser, type, data, 0)) return data;
    parser->at = start;
    return NULL;
}
