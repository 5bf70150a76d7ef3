// Finds the ends of names and numbers, many characters at a time. All of it may look TEXT_PADDING bytes ahead.
#pragma once

#include "support/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum CharacterClass { CHAR_DIGIT = 1, CHAR_NAME = 2, CHAR_SKIPPED = 4, CHAR_LOWER = 8 };
extern const uint8_t character_classes[256];

static inline bool is_char(char character, unsigned classes) {
    return character_classes[(unsigned char)character] & classes;
}

// The first character is the lowest byte.
static inline uint64_t eight_characters(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// The first place from `at` on that holds no CHAR_NAME.
static inline const char *name_end(const char *at) {
#ifdef __SSE2__
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    for (;; at += sizeof(Bytes)) {
        Bytes text;
        memcpy(&text, at, sizeof text);
        unsigned named = (unsigned)_mm_movemask_epi8((__m128i)(((text | 0x20) - 'a' < 26) |
                                                               ((text - '-' <= '9' - '-') & (text != '/')) |
                                                               (text == '_') | (text == '$')));
        if (named != UINT16_MAX) return at + __builtin_ctz(~named);
    }
#else
    while (is_char(*at, CHAR_NAME)) at++;
    return at;
#endif
}

enum { MOST_SCANNED_DIGITS = 8 };

typedef struct Digits {
    uint32_t value, count;
} Digits;

// The digits at `at`, or the first MOST_SCANNED_DIGITS of them. `at` must be a digit.
static inline Digits scan_digits(const char *at) {
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t word = eight_characters(at) ^ each * '0';
    unsigned count = trailing_zeros(((word + each * (0x80 - 10)) | word) & each * 0x80) / 8;
    // With zeros ahead of them, neighbouring digits join to pairs, then fours, then eight.
    word <<= 64 - 8 * count;
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return (Digits){(uint32_t)((word * (UINT64_C(10000) << 32 | 1)) >> 32), count};
}

// Reads any number of digits, modulo 2^64, and returns their end. `at` must be a digit.
static inline const char *scan_number(const char *at, uint64_t *number) {
    Digits digits = scan_digits(at);
    *number = digits.value;
    at += digits.count;
    if (UNLIKELY(digits.count == MOST_SCANNED_DIGITS))
        while (is_char(*at, CHAR_DIGIT)) *number = *number * 10 + (uint64_t)(*at++ - '0');
    return at;
}
