#include "mir/accesses.h"

typedef struct AccessRow {
    uint16_t loads[6], stores[6]; // of 1, 2, 4, 8, 12 and 16 bytes
    uint16_t signed_loads[2];
} AccessRow;

#define ACCESS_ROW(F)                                                                                              \
    {                                                                                                              \
        {F##_LOAD_U8, F##_LOAD_U16, F##_LOAD_B32, F##_LOAD_B64, F##_LOAD_B96, F##_LOAD_B128},                      \
            {F##_STORE_B8, F##_STORE_B16, F##_STORE_B32, F##_STORE_B64, F##_STORE_B96, F##_STORE_B128}, {          \
            F##_LOAD_I8, F##_LOAD_I16                                                                              \
        }                                                                                                          \
    }

// From FORMAT_DS on.
static const AccessRow access_rows[] = {ACCESS_ROW(DS), ACCESS_ROW(FLAT), ACCESS_ROW(GLOBAL), ACCESS_ROW(SCRATCH),
                                        [FORMAT_MUBUF - FORMAT_DS] = ACCESS_ROW(BUFFER)};

static const uint16_t scalar_loads[] = {S_LOAD_B32, S_LOAD_B64, S_LOAD_B128, S_LOAD_B256, S_LOAD_B512};

Opcode mir_access_opcode(Format format, bool stores, unsigned bytes, bool is_signed) {
    if (format == FORMAT_SMEM) {
        bool exists = !stores && is_power_of_two(bytes) && bytes >= 4 && bytes <= 64;
        return exists ? (Opcode)scalar_loads[trailing_zeros(bytes / 4)] : OPCODE_NONE;
    }
    if (bytes == 0 || bytes > 16 || (bytes > 2 && bytes % 4)) return OPCODE_NONE;
    const AccessRow *row = &access_rows[format - FORMAT_DS];
    unsigned column = bytes < 4 ? bytes - 1 : bytes / 4 + 1;
    if (stores) return (Opcode)row->stores[column];
    return (Opcode)(is_signed && bytes < 4 ? row->signed_loads[column] : row->loads[column]);
}
