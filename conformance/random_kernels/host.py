"""Expected values, from running the same IR on the host."""

from __future__ import annotations

import math
import platform
import re

from ..commands import ToolError, run_binary
from .kernel import Kernel
from .values import byte_array


def host_definition(declaration: str, k: Kernel) -> str:
    """Define an intrinsic that the host lacks or rounds differently."""
    if match := re.fullmatch(r"declare i32 (@host\.(\w+)\.id\.(.))\(\)", declaration):
        axis, is_group = "xyz".index(match[3]), match[2] == "workgroup"
        sizes, position = (*k.group_size, *k.groups), axis + 3 * is_group
        return f"""define i32 {match[1]}() {{
  %lane = load i32, ptr @host.lane
  %rest = udiv i32 %lane, {math.prod(sizes[:position])}
  %id = urem i32 %rest, {sizes[position]}
  ret i32 %id
}}"""
    if match := re.match(r"declare (.*) (@host\.fma\.(\w*)f16)\(", declaration):
        half, wide = match[1], match[1].replace("half", "double")  # Through float it rounds twice.
        widen = "".join(f"  %w{x} = fpext {half} %{x} to {wide}\n" for x in "abc")
        return f"""define {half} {match[2]}({half} %a, {half} %b, {half} %c) {{
{widen}  %product = fmul {wide} %wa, %wb
  %sum = fadd {wide} %product, %wc
  %result = fptrunc {wide} %sum to {half}
  ret {half} %result
}}"""
    return declaration


def host_module(text: str, k: Kernel) -> str:
    """The same IR in one address space, with a main that runs each lane and writes the outputs."""
    for pattern, replacement in [
        (r"(?m)^(target|attributes) .*|amdgpu_kernel |,? addrspace\(\d\)", ""),
        (r"(?m) #\d \{$", " noinline {"),
        (r"addrspacecast", "bitcast"),
        (r"\.p\d(?=\.)", ".p0"),
        (r"@llvm\.amdgcn\.", "@host."),
        (r"@llvm\.(fma\.\w*f16)", r"@host.\1"),
    ]:
        text = re.sub(pattern, replacement, text)
    lines = [line for line in text.splitlines() if not line.startswith("declare")]
    lines += [host_definition(d, k) for d in sorted(set(re.findall(r"(?m)^declare.*", text)))]
    args, writes = [], ""
    for i, argument in enumerate(k.arguments):
        args.append(str(argument.scalar or f"ptr @host.arg{i}"))
        if argument.data:
            lines.append(f"@host.arg{i} = global {byte_array(argument.data)}, align 64")
        if argument.is_output:
            writes += f"  call i64 @write(i32 1, {args[-1]}, i64 {len(argument.data)})\n"
    lines.append(f"""@host.lane = global i32 0
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
entry:
  br label %loop
loop:
  %lane = phi i32 [0, %entry], [%next, %loop]
  store i32 %lane, ptr @host.lane
  call void @random({", ".join(args)})
  %next = add i32 %lane, 1
  %more = icmp ult i32 %next, {k.lanes}
  br i1 %more, label %loop, label %done
done:
{writes}  ret i32 0
}}
""")
    return "\n".join(lines)


def reference(host: str, cross_check: bool) -> bytes:
    output = run_binary(["lli-22", "-O0", "-jit-kind=mcjit"], host.encode())  # which compiles fastest
    if cross_check:  # An optimizer exploits undefined behaviour, so this would expose some.
        triple = f"-mtriple={platform.machine()}-linux-gnu"  # opt and lli must agree on layout.
        optimized = run_binary(["opt-22", "-O2", triple], host.encode())
        if run_binary(["lli-22", "-O2"], optimized) != output:
            raise ToolError("the host's results at -O0 and -O2 differ")
    return output
