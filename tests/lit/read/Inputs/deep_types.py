"""Print a module whose types nest as deep as the argument says."""

import sys

depth = int(sys.argv[1])
print("%t1 = type {i32, i32}")
for level in range(1, depth):
    print(f"%t{level + 1} = type {{%t{level}}}")
print(f"@brackets = addrspace(1) global {'[1 x ' * (depth - 1)}[3 x i16]{']' * (depth - 1)} zeroinitializer")
print(f"@names = addrspace(1) global %t{depth} zeroinitializer")
print("define amdgpu_kernel void @k(i32 %x) {")
print(f"  %p = getelementptr %t{depth}, ptr addrspace(1) @names, i32 0{', i32 0' * (depth - 1)}, i32 1")
print("  store i32 %x, ptr addrspace(1) %p\n  ret void\n}")
