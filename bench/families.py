"""LLVM IR that grows in one dimension. The text is linear in N for every family; the kernels are for compiling only."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator

Lines = Iterator[str]

GLOBAL = "ptr addrspace(1)"
OPS = ("add", "xor", "mul", "sub")


def begin(name: str = "scale") -> Lines:
    """Open a kernel. %tid and %x are divergent, %u is uniform."""
    yield f"define amdgpu_kernel void @{name}({GLOBAL} %out, {GLOBAL} %in, i32 %u) #0 {{"
    yield "entry:"
    yield "%tid = call i32 @llvm.amdgcn.workitem.id.x()"
    yield f"%src = getelementptr i32, {GLOBAL} %in, i32 %tid"
    yield f"%dst = getelementptr i32, {GLOBAL} %out, i32 %tid"
    yield f"%x = load i32, {GLOBAL} %src"


def end(result: str) -> Lines:
    yield f"store i32 {result}, {GLOBAL} %dst"
    yield "ret void"
    yield "}"


def straight(n: int) -> Lines:
    """N arithmetic instructions in one block, with about 16 values live."""
    rng = random.Random(1)
    yield from begin()
    values = ["%u", "%tid", "%x"]
    for i in range(n):
        yield f"%v{i} = {OPS[i % 4]} i32 {values[-1]}, {rng.choice(values[-16:-1])}"
        values.append(f"%v{i}")
    yield from end(values[-1])


def memory(n: int) -> Lines:
    """N load, add, store groups in one block, on buffers that may alias."""
    yield from begin()
    for i in range(n):
        yield f"%p{i} = getelementptr i32, {GLOBAL} %src, i32 {64 * i + 64}"
        yield f"%q{i} = getelementptr i32, {GLOBAL} %dst, i32 {64 * i + 64}"
        yield f"%l{i} = load i32, {GLOBAL} %p{i}"
        yield f"%v{i} = add i32 %l{i}, %x"
        yield f"store i32 %v{i}, {GLOBAL} %q{i}"
    yield from end("%x")


def diamonds(n: int) -> Lines:
    """N divergent if/else in a row. The store keeps each from becoming a select."""
    yield from begin()
    value = "%x"
    for i in range(n):
        yield f"%c{i} = icmp slt i32 {value}, {i}"
        yield f"br i1 %c{i}, label %then{i}, label %else{i}"
        yield f"then{i}:"
        yield f"%a{i} = mul i32 {value}, %x"
        yield f"store i32 %a{i}, {GLOBAL} %dst"
        yield f"br label %join{i}"
        yield f"else{i}:"
        yield f"%b{i} = xor i32 {value}, %u"
        yield f"br label %join{i}"
        yield f"join{i}:"
        yield f"%v{i} = phi i32 [%a{i}, %then{i}], [%b{i}, %else{i}]"
        value = f"%v{i}"
    yield from end(value)


def loops(n: int) -> Lines:
    """One nest of N loops, whose exits are divergent and uniform in turn."""
    yield from begin()
    value, previous = "%x", "entry"
    for i in range(n):
        yield f"br label %head{i}"
        yield f"head{i}:"
        yield f"%i{i} = phi i32 [0, %{previous}], [%next{i}, %latch{i}]"
        yield f"%v{i} = phi i32 [{value}, %{previous}], [%w{i}, %latch{i}]"
        value, previous = f"%v{i}", f"head{i}"
    for i in reversed(range(n)):
        if i == n - 1:
            yield f"br label %latch{i}"
        yield f"latch{i}:"
        yield f"%w{i} = xor i32 {value}, %i{i}"
        yield f"%next{i} = add i32 %i{i}, 1"
        yield f"%c{i} = icmp ult i32 %next{i}, {'%u' if i % 2 else '%x'}"
        yield f"br i1 %c{i}, label %head{i}, label %{f'latch{i - 1}' if i else 'done'}"
        value = f"%w{i}"
    yield "done:"
    yield from end(value)


def switch(n: int) -> Lines:
    """One divergent switch with N sparse cases that meet in one phi."""
    yield from begin()
    cases = " ".join(f"i32 {3 * i}, label %case{i}" for i in range(n))
    yield f"switch i32 %x, label %done [{cases}]"
    for i in range(n):
        yield f"case{i}:"
        yield f"%v{i} = {OPS[i % 4]} i32 %tid, {7 * i + 3}"
        yield "br label %done"
    yield "done:"
    yield "%r = phi i32 [%u, %entry], " + ", ".join(f"[%v{i}, %case{i}]" for i in range(n))
    yield from end("%r")


def irreducible(n: int) -> Lines:
    """N blocks, each branching divergently to the next one or to any other."""
    rng = random.Random(1)
    jumps = [rng.choice([j for j in rng.sample(range(n + 1), 2) if j != i + 1]) for i in range(n)]
    incoming: list[list[str]] = [[] for _ in range(n + 1)]
    incoming[0].append("[%x, %entry]")
    for i, jump in enumerate(jumps):
        for target in (i + 1, jump):
            incoming[target].append(f"[%w{i}, %b{i}]")
    yield from begin()
    yield "br label %b0"
    for i in range(n + 1):
        yield f"b{i}:"
        yield f"%v{i} = phi i32 " + ", ".join(incoming[i])
        if i < n:
            yield f"%m{i} = mul i32 %v{i}, %x"
            yield f"%w{i} = xor i32 %m{i}, {i + 1}"
            yield f"%c{i} = icmp slt i32 %w{i}, %u"
            yield f"br i1 %c{i}, label %b{i + 1}, label %b{jumps[i]}"
    yield from end(f"%v{n}")


def phis(n: int) -> Lines:
    """One divergent loop with N phis that rotate, which makes one long parallel copy."""
    yield from begin()
    yield "br label %loop"
    yield "loop:"
    yield "%i = phi i32 [0, %entry], [%next, %loop]"
    for i in range(n):
        yield f"%v{i} = phi i32 [{i}, %entry], [{f'%v{i - 1}' if i else '%w'}, %loop]"
    yield f"%w = xor i32 %v{n - 1}, %x"
    yield "%next = add i32 %i, 1"
    yield "%c = icmp ult i32 %next, %x"
    yield "br i1 %c, label %loop, label %done"
    yield "done:"
    yield from end("%w")


def live(n: int) -> Lines:
    """N loaded values, all live across a loop that may overwrite their source."""
    yield from begin()
    for i in range(n):
        yield f"%p{i} = getelementptr i32, {GLOBAL} %src, i32 {64 * i + 64}"
        yield f"%v{i} = load i32, {GLOBAL} %p{i}"
    yield "br label %loop"
    yield "loop:"
    yield "%i = phi i32 [0, %entry], [%next, %loop]"
    yield f"%q = getelementptr i32, {GLOBAL} %dst, i32 %i"
    yield f"store i32 %i, {GLOBAL} %q"
    yield "%next = add i32 %i, 1"
    yield "%c = icmp ult i32 %next, %x"
    yield "br i1 %c, label %loop, label %done"
    yield "done:"
    value = "%next"
    for i in range(n):
        yield f"%s{i} = {OPS[i % 4]} i32 {value}, %v{i}"
        value = f"%s{i}"
    yield from end(value)


def ifs(n: int) -> Lines:
    """One nest of N divergent ifs, each of which keeps a value until its end."""
    yield from begin()
    yield "br label %if0"
    for i in range(n):
        yield f"if{i}:"
        yield f"%v{i} = load volatile i32, {GLOBAL} %src"
        yield f"%c{i} = icmp slt i32 %v{i}, %x"
        yield f"br i1 %c{i}, label %if{i + 1}, label %end{i}"
    yield f"if{n}:"
    for i in reversed(range(n)):
        yield f"br label %end{i}"
        yield f"end{i}:"
        yield f"store volatile i32 %v{i}, {GLOBAL} %dst"
    yield from end("%x")


def exits(n: int) -> Lines:
    """N divergent early exits from one loop, which meet in one phi."""
    yield from begin()
    yield "br label %b0"
    yield "b0:"
    yield f"%i = phi i32 [0, %entry], [%next, %b{n}]"
    for i in range(n):
        yield f"%v{i} = load volatile i32, {GLOBAL} %src"
        yield f"%c{i} = icmp eq i32 %v{i}, %i"
        yield f"br i1 %c{i}, label %done, label %b{i + 1}"
        yield f"b{i + 1}:"
    yield "%next = add i32 %i, 1"
    yield "br label %b0"
    yield "done:"
    yield "%r = phi i32 " + ", ".join(f"[{i}, %b{i}]" for i in range(n))
    yield from end("%r")


def guarded_store(i: int, value: str) -> Lines:
    yield f"%c{i} = icmp slt i32 %x, {i}"
    yield f"br i1 %c{i}, label %then{i}, label %join{i}"
    yield f"then{i}:"
    yield f"store volatile i32 {value}, {GLOBAL} %dst"
    yield f"br label %join{i}"
    yield f"join{i}:"


def across(n: int) -> Lines:
    """N loaded values, each live across up to N divergent ifs."""
    yield from begin()
    for i in range(n):
        yield f"%v{i} = load volatile i32, {GLOBAL} %src"
    for i in range(n):
        yield from guarded_store(i, f"%v{i}")
    yield from end("%x")


def returns(n: int) -> Lines:
    """N loaded values, each live across up to N early returns, where it is dead."""
    yield from begin()
    for i in range(n):
        yield f"%v{i} = load volatile i32, {GLOBAL} %src"
    for i in range(n):
        yield f"%c{i} = icmp eq i32 %x, {i}"
        yield f"br i1 %c{i}, label %leave{i}, label %stay{i}"
        yield f"leave{i}:"
        yield f"store volatile i32 %v{i}, {GLOBAL} %dst"
        yield "ret void"
        yield f"stay{i}:"
    yield from end("%x")


def fallthrough(n: int) -> Lines:
    """One divergent switch with N cases in no order, each of which runs on into the next."""
    labels = random.Random(1).sample(range(n), n)
    yield from begin()
    cases = " ".join(f"i32 {labels[i]}, label %case{i}" for i in range(1, n))
    yield f"switch i32 %x, label %case0 [{cases}]"
    for i in range(n):
        yield f"case{i}:"
        yield f"%p{i} = phi i32 [%tid, %entry]" + (f", [%v{i - 1}, %case{i - 1}]" if i else "")
        yield f"%v{i} = mul i32 %p{i}, %x"
        yield f"br label %case{i + 1}"
    yield f"case{n}:"
    yield from end(f"%v{n - 1}")


def interpreter(n: int) -> Lines:
    """A loop around a switch with N cases, each of which computes something that the loop does not change."""
    yield from begin()
    yield "br label %loop"
    yield "loop:"
    yield "%state = phi i32 [%x, %entry], " + ", ".join(f"[%v{i}, %case{i}]" for i in range(n))
    cases = " ".join(f"i32 {i}, label %case{i}" for i in range(n))
    yield f"switch i32 %state, label %done [{cases}]"
    for i in range(n):
        yield f"case{i}:"
        yield f"%v{i} = mul i32 %x, {i + 7}"
        yield "br label %loop"
    yield "done:"
    yield from end("%state")


def breaks(n: int) -> Lines:
    """One loop with N divergent exits, each to a block of its own."""
    yield from begin()
    yield "br label %b0"
    for i in range(n):
        yield f"b{i}:"
        yield f"%v{i} = load volatile i32, {GLOBAL} %src"
        yield f"%c{i} = icmp eq i32 %v{i}, %u"
        yield f"br i1 %c{i}, label %exit{i}, label %b{(i + 1) % n}"
        yield f"exit{i}:"
        yield f"store volatile i32 {i}, {GLOBAL} %dst"
        yield "br label %done"
    yield "done:"
    yield from end("%x")


def sinking(n: int) -> Lines:
    """N values made in the first block, each used under one of N ifs in a row and after the last."""
    yield from begin()
    for i in range(n):
        yield f"%v{i} = mul i32 %x, {i + 7}"
    for i in range(n):
        yield from guarded_store(i, f"%v{i}")
    for i in range(n):
        yield f"store volatile i32 %v{i}, {GLOBAL} %dst"
    yield from end("%x")


def folded(n: int) -> Lines:
    """A switch on a constant, which takes all but one of N edges away from one phi."""
    for line in switch(n):
        yield line.replace("switch i32 %x", "switch i32 3")


def allocas(n: int) -> Lines:
    """N variables in memory, as an unoptimized front end writes them, each read under one of N ifs."""
    yield from begin()
    for i in range(n):
        yield f"%a{i} = alloca i32, addrspace(5)"
    for i in range(n):
        yield f"store i32 %tid, ptr addrspace(5) %a{i}"
        yield f"%v{i} = load i32, ptr addrspace(5) %a{i // 2}"
        yield from guarded_store(i, f"%v{i}")
    yield from end("%x")


def counters(n: int) -> Lines:
    """N short loops in a row."""
    yield from begin()
    yield "br label %loop0"
    for i in range(n):
        yield f"loop{i}:"
        yield f"%i{i} = phi i32 [0, %{f'loop{i - 1}' if i else 'entry'}], [%next{i}, %loop{i}]"
        yield f"%p{i} = getelementptr i32, {GLOBAL} %dst, i32 %i{i}"
        yield f"store i32 {i}, {GLOBAL} %p{i}"
        yield f"%next{i} = add i32 %i{i}, 1"
        yield f"%c{i} = icmp ult i32 %next{i}, {'%u' if i % 2 else '%x'}"
        yield f"br i1 %c{i}, label %loop{i}, label %loop{i + 1}"
    yield f"loop{n}:"
    yield from end("%x")


def calls(n: int) -> Lines:
    """A chain of N internal functions, each of which calls the next."""
    for i in range(n):
        yield f"define internal i32 @f{i}(i32 %a) {{"
        yield f"%b = {OPS[i % 4]} i32 %a, {2 * i + 3}"
        yield f"%c = call i32 @f{i + 1}(i32 %b)" if i + 1 < n else "%c = add i32 %b, 1"
        yield "ret i32 %c"
        yield "}"
    yield from begin()
    yield "%r = call i32 @f0(i32 %x)"
    yield from end("%r")


def kernels(n: int) -> Lines:
    """N small kernels in one module."""
    for i in range(n):
        yield from begin(f"scale{i}")
        yield f"%a = mul i32 %x, {2 * i + 3}"
        yield "%b = add i32 %a, %u"
        yield from end("%b")


def table(n: int) -> Lines:
    """A constant table of N words and one lookup."""
    rng = random.Random(1)
    words = ", ".join(f"i32 {rng.getrandbits(31)}" for _ in range(n))
    yield f"@table = internal addrspace(4) constant [{n} x i32] [{words}]"
    yield from begin()
    yield "%p = getelementptr i32, ptr addrspace(4) @table, i32 %x"
    yield "%v = load i32, ptr addrspace(4) %p"
    yield from end("%v")


# Family and N. Measurements are taken at N and 10N; keep N fixed so that they compare.
SIZES: dict[Callable[[int], Lines], int] = {
    straight: 1000,
    memory: 100,
    diamonds: 200,
    loops: 40,
    switch: 200,
    irreducible: 10,
    phis: 200,
    live: 400,
    ifs: 40,
    exits: 100,
    across: 100,
    returns: 100,
    fallthrough: 100,
    interpreter: 100,
    breaks: 100,
    sinking: 100,
    folded: 200,
    allocas: 100,
    counters: 100,
    calls: 200,
    kernels: 200,
    table: 200_000,
}
FAMILIES = {family.__name__: family for family in SIZES}


def module(family: str, n: int) -> str:
    lines = [
        'target triple = "amdgcn-amd-amdhsa"',
        "declare i32 @llvm.amdgcn.workitem.id.x()",
        *FAMILIES[family](n),
        'attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,256" }',
    ]
    return "\n".join(lines) + "\n"
