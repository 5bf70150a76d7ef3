"""Print a code object's ELF identity, kernel descriptors and metadata, without what depends on its instructions.

Two compilers that agree on how a kernel is launched give the same text. Usage: launch_facts.py CODE_OBJECT
"""

import re
import subprocess
import sys

DEPENDS_ON_CODE = re.compile(r"[sv]gpr_(spill_)?count:|next_free_[sv]gpr|reserve_vcc|accum_offset|inst_pref_size")


def output_of(*command: str) -> list[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def main() -> None:
    path = sys.argv[1]
    header = [line for line in output_of("llvm-readelf", "-h", path) if re.search("Magic|Type|Machine|Flags", line)]
    symbols = [
        line.split(maxsplit=7)
        for line in output_of("llvm-readelf", "--dyn-syms", path)
        if re.match(r" +[1-9]\d*:", line)
    ]
    exports = sorted(f"{name} {kind} {binding} {visibility}" for *_, kind, binding, visibility, _, name in symbols)
    # LLVM has no disassembler for gfx7, whose descriptors are laid out as gfx8's.
    decoder = ["--mcpu=gfx803"] if "gfx7" in header[-1] else []
    dump = output_of("llvm-objdump", "-D", "-j", ".rodata", *decoder, path)
    descriptors = [line for line in dump if ".amdhsa_" in line]
    notes = output_of("llvm-readelf", "--notes", path)
    metadata = notes[next(index for index, line in enumerate(notes) if "---" in line) :]
    if not descriptors:
        sys.exit("no kernel descriptor was decoded")
    for line in header + exports + descriptors + metadata:
        if not DEPENDS_ON_CODE.search(line):
            print(line)


if __name__ == "__main__":
    main()
