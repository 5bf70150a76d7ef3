; Inline assembly with branches of its own.

;> not_on("gfx7", "gfx8")
;> x, out = random(u32, 64, 0, 1000), zeros(64, u32)
;> for n in 0, 1, 5:
;>     launch("numbered", x, out, i32(n))
;>     expect(out, where(x % 2 == 1, x * (2 * n + 1), 0))
;>     launch("named", x, out, i32(n))
;>     expect(out, x + (7 if n else 9))

; It is inlined twice under a divergent branch. The load of `x` is still in flight on entry.
define internal i32 @add_times(i32 %sum, i32 %x, i32 %n) {
  %r = call { i32, i32 } asm "s_cmp_eq_u32 $1, 0\0As_cbranch_scc1 2f\0A1: v_add3_u32 $0, $0, $2, 0\0As_sub_u32 $1, $1, 1\0As_cmp_lg_u32 $1, 0\0As_cbranch_scc0 1f ; done\0As_branch 1b\0A1: 2:", "=&v,=&s,v,0,1,~{scc}"(i32 %x, i32 %sum, i32 %n)
  %result = extractvalue { i32, i32 } %r, 0
  ret i32 %result
}

define amdgpu_kernel void @numbered(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %odd, label %exit
odd:
  %y = load volatile i32, ptr addrspace(1) %from
  %once = call i32 @add_times(i32 %x, i32 %y, i32 %n)
  %twice = call i32 @add_times(i32 %once, i32 %y, i32 %n)
  br label %exit
exit:
  %result = phi i32 [ 0, %entry ], [ %twice, %odd ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

; Each arm must wait for the load, and SCC lives across the branches.
define amdgpu_kernel void @named(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %r = call i32 asm "s_cmp_eq_u32 $2, 0\0As_cbranch_scc1 ${:private}zero${:uid}\0Av_add3_u32 $0, $1, 7, 0\0As_branch end${:uid}\0Av_mov_b32 $0, 0\0A.Lzero${:uid}:\0As_cbranch_scc0 end${:uid}\0Av_add3_u32 $0, $1, 9, 0\0Aend${:uid}:", "=v,v,s,~{scc}"(i32 %x, i32 %n)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
