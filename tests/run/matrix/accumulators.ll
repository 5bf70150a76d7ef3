;> only("gfx908", "gfx90a")
; Accumulators that are constant, chained, changed between products, carried round a loop, and used as a factor.
;> a, b = (random(i32, 64, -4, 5).astype(f32) for _ in range(2))
;> def product(a, b, c):
;>     return a.reshape(16, 4).repeat(4, axis=0) * b[:, None] + c
;> sums = product(a, b, full((64, 4), 1, f32))
;> for _ in range(3):
;>     sums = product(b, a, product(a, b, sums))
;>     sums[:, 2] += a
;>     sums = product(a, b, sums)
;> last = product(sums[:, 1], b, sums) + sums
;> out = zeros(256, f32)
;> launch("accumulate", a, b, out, i32(3))
;> expect(out, where(arange(256) < 160, last.flatten(), 0))

define amdgpu_kernel void @accumulate(ptr addrspace(1) %as, ptr addrspace(1) %bs, ptr addrspace(1) %out, i32 %trips) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at_a = getelementptr float, ptr addrspace(1) %as, i32 %lane
  %at_b = getelementptr float, ptr addrspace(1) %bs, i32 %lane
  %a = load float, ptr addrspace(1) %at_a
  %b = load float, ptr addrspace(1) %at_b
  %first = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> splat (float 1.0), i32 0, i32 0, i32 0)
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %carried = phi <4 x float> [ %first, %entry ], [ %sums, %loop ]
  %once = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %carried, i32 0, i32 0, i32 0)
  %twice = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %b, float %a, <4 x float> %once, i32 0, i32 0, i32 0)
  %third = extractelement <4 x float> %twice, i32 2
  %raised = fadd float %third, %a
  %changed = insertelement <4 x float> %twice, float %raised, i32 2
  %sums = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %changed, i32 0, i32 0, i32 0)
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %done

done:
  %factor = extractelement <4 x float> %sums, i32 1
  %last = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %factor, float %b, <4 x float> %sums, i32 0, i32 0, i32 0)
  %total = fadd <4 x float> %last, %sums
  %stores = icmp ult i32 %lane, 40
  br i1 %stores, label %store, label %end

store:
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
  store <4 x float> %total, ptr addrspace(1) %to
  br label %end

end:
  ret void
}
