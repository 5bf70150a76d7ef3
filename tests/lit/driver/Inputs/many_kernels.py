"""Writes a module whose kernels meet in all that reading threads share: types, symbols and source files.

Each argument `N:LINE` puts a line of IR into kernel N. Later kernels are longer, so threads take them first.
"""

import sys

KERNELS = 60
additions = dict(argument.split(":", 1) for argument in sys.argv[1:])

print("@tile = internal addrspace(3) global [64 x i32] poison")
print("declare i32 @from_library(i32)")
print("declare i32 @library_alias(i32)")
print("define internal i32 @helper(i32 %x) noinline {\n%y = mul i32 %x, %x\nret i32 %y\n}")
for k in range(KERNELS):
    scope, place, file = 10 + 3 * k, 11 + 3 * k, 12 + 3 * k
    steps = 10 + k * k // 8
    print(f"%record{k} = type {{ i32, [{k + 1} x {{ i8, i32 }}] }}")
    print(f"declare i32 @outside{k}(i32)")
    print(f"define amdgpu_kernel void @k{k}(ptr addrspace(1) %p) !dbg !{scope} {{")
    print(f"%at = getelementptr %record{k}, ptr addrspace(1) %p, i32 1, i32 1, i32 {k}, i32 1")
    print(f"%v0 = load i32, ptr addrspace(1) %at, !dbg !{place}")
    for step in range(steps):
        print(f"%v{step + 1} = {('mul', 'xor')[step % 2]} i32 %v{step}, {2 * (k + step) + 3}")
    callee = ("@helper", "@from_library", f"@outside{k}", "@llvm.bitreverse.i32")[k % 4]
    print(f"%result = call i32 {callee}(i32 %v{steps}), !dbg !{place}")
    print(additions.get(str(k), ""))
    print("store i32 %result, ptr addrspace(3) @tile\nstore i32 %result, ptr addrspace(1) %p\nret void\n}")
    print(f'!{scope} = distinct !DISubprogram(name: "k{k}", file: !{file}, unit: !0, spFlags: DISPFlagDefinition)')
    print(f"!{place} = !DILocation(line: {k + 1}, scope: !{scope})")
    print(f'!{file} = !DIFile(filename: "part{k // 2}.cl", directory: "/")')
print("!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!1}")
print("!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !12, emissionKind: LineTablesOnly)")
print('!1 = !{i32 2, !"Debug Info Version", i32 3}')
