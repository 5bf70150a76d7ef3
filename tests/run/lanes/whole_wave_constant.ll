; A constant that whole-wave code reads is made again in every lane.
;> not_on("gfx7")
;> x, out = random(u32, 32), zeros(32, u32)
;> launch("wide", x, out, size=32)
;> lanes = arange(32)
;> given = where(lanes % 2 == 1, x, 5).astype(u64)
;> wide = [(given + u64(i) | u64((i + 1) * 1000 << 32)) for i in range(6)]
;> total = sum((w >> ((given + u64(i)) & u64(31))).astype(u32) for i, w in enumerate(wide))
;> total += sum((w << ((given + u64(i)) & u64(31)) >> u64(32)).astype(u32) for i, w in enumerate(wide))
;> expect(out, where(lanes % 2 == 1, total[lanes ^ 1], 0))

define amdgpu_kernel void @wide(ptr addrspace(1) %x, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %then, label %join
then:
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %id
  %own = load i32, ptr addrspace(1) %from
  %given = call i32 @llvm.amdgcn.set.inactive.i32(i32 %own, i32 5)
  %long = zext i32 %given to i64
  %t0 = add i32 0, 0
  %a0 = add i32 %given, 0
  %v0 = insertelement <2 x i32> <i32 0, i32 1000>, i32 %a0, i32 0
  %w0 = bitcast <2 x i32> %v0 to i64
  %m0 = and i32 %a0, 31
  %n0 = zext i32 %m0 to i64
  %r0 = lshr i64 %w0, %n0
  %q0 = trunc i64 %r0 to i32
  %t1 = add i32 %t0, %q0
  %a1 = add i32 %given, 1
  %v1 = insertelement <2 x i32> <i32 0, i32 2000>, i32 %a1, i32 0
  %w1 = bitcast <2 x i32> %v1 to i64
  %m1 = and i32 %a1, 31
  %n1 = zext i32 %m1 to i64
  %r1 = lshr i64 %w1, %n1
  %q1 = trunc i64 %r1 to i32
  %t2 = add i32 %t1, %q1
  %a2 = add i32 %given, 2
  %v2 = insertelement <2 x i32> <i32 0, i32 3000>, i32 %a2, i32 0
  %w2 = bitcast <2 x i32> %v2 to i64
  %m2 = and i32 %a2, 31
  %n2 = zext i32 %m2 to i64
  %r2 = lshr i64 %w2, %n2
  %q2 = trunc i64 %r2 to i32
  %t3 = add i32 %t2, %q2
  %a3 = add i32 %given, 3
  %v3 = insertelement <2 x i32> <i32 0, i32 4000>, i32 %a3, i32 0
  %w3 = bitcast <2 x i32> %v3 to i64
  %m3 = and i32 %a3, 31
  %n3 = zext i32 %m3 to i64
  %r3 = lshr i64 %w3, %n3
  %q3 = trunc i64 %r3 to i32
  %t4 = add i32 %t3, %q3
  %a4 = add i32 %given, 4
  %v4 = insertelement <2 x i32> <i32 0, i32 5000>, i32 %a4, i32 0
  %w4 = bitcast <2 x i32> %v4 to i64
  %m4 = and i32 %a4, 31
  %n4 = zext i32 %m4 to i64
  %r4 = lshr i64 %w4, %n4
  %q4 = trunc i64 %r4 to i32
  %t5 = add i32 %t4, %q4
  %a5 = add i32 %given, 5
  %v5 = insertelement <2 x i32> <i32 0, i32 6000>, i32 %a5, i32 0
  %w5 = bitcast <2 x i32> %v5 to i64
  %m5 = and i32 %a5, 31
  %n5 = zext i32 %m5 to i64
  %r5 = lshr i64 %w5, %n5
  %q5 = trunc i64 %r5 to i32
  %t6 = add i32 %t5, %q5
  %l0 = shl i64 %w0, %n0
  %h0 = lshr i64 %l0, 32
  %g0 = trunc i64 %h0 to i32
  %t7 = add i32 %t6, %g0
  %l1 = shl i64 %w1, %n1
  %h1 = lshr i64 %l1, 32
  %g1 = trunc i64 %h1 to i32
  %t8 = add i32 %t7, %g1
  %l2 = shl i64 %w2, %n2
  %h2 = lshr i64 %l2, 32
  %g2 = trunc i64 %h2 to i32
  %t9 = add i32 %t8, %g2
  %l3 = shl i64 %w3, %n3
  %h3 = lshr i64 %l3, 32
  %g3 = trunc i64 %h3 to i32
  %t10 = add i32 %t9, %g3
  %l4 = shl i64 %w4, %n4
  %h4 = lshr i64 %l4, 32
  %g4 = trunc i64 %h4 to i32
  %t11 = add i32 %t10, %g4
  %l5 = shl i64 %w5, %n5
  %h5 = lshr i64 %l5, 32
  %g5 = trunc i64 %h5 to i32
  %t12 = add i32 %t11, %g5
  %other = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %t12, i32 177, i32 15, i32 15, i1 false)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %other)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  br label %join
join:
  ret void
}
