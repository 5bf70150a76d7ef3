; Lanes choose their own images and samplers.
;> not_on("gfx90a", "gfx94", "gfx95")
;>
;> first, second, at, out = random(f32, (4, 8, 4)), random(f32, (8, 4, 4)), random(i32, (2, 64), 0, 32).astype(f32) / 8, zeros((64, 4), f32)
;> even, odd = (image(zeros((32, 4), f32), 32, shape="1d", order="rgba") for _ in range(2))
;> launch("choose", image(first, (8, 4), order="rgba"), image(second, (4, 8), order="rgba"),
;>        *(sampler(filter=filter, address="clamp_to_edge") for filter in ("nearest", "linear")), even, odd, at, out)
;> want = array([filtered(second if lane % 2 else first, at, lane >= 21)[lane] for lane in range(64)])
;> expect(out, want, atol=1e-6)
;> expect(even, want[::2], atol=1e-6)
;> expect(odd, want[1::2], atol=1e-6)

define amdgpu_kernel void @choose(ptr addrspace(4) %first, ptr addrspace(4) %second, ptr addrspace(4) %nearest, ptr addrspace(4) %linear, ptr addrspace(4) %even, ptr addrspace(4) %odd, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %s = call float @row_float(ptr addrspace(1) %in, i32 0)
  %t = call float @row_float(ptr addrspace(1) %in, i32 1)
  %low = trunc i32 %lane to i1
  %late = icmp uge i32 %lane, 21
  %image.address = select i1 %low, ptr addrspace(4) %second, ptr addrspace(4) %first
  %sampler.address = select i1 %late, ptr addrspace(4) %linear, ptr addrspace(4) %nearest
  %copy.address = select i1 %low, ptr addrspace(4) %odd, ptr addrspace(4) %even
  %image = load <8 x i32>, ptr addrspace(4) %image.address
  %sampler = load <4 x i32>, ptr addrspace(4) %sampler.address
  %copy = load <8 x i32>, ptr addrspace(4) %copy.address
  %texel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  %x = lshr i32 %lane, 1
  call void @llvm.amdgcn.image.store.1d(<4 x float> %texel, i32 15, i32 %x, <8 x i32> %copy, i32 0, i32 0)
  ret void
}

define internal float @row_float(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load float, ptr addrspace(1) %address
  ret float %value
}

define internal void @put(ptr addrspace(1) %out, i32 %row, <4 x float> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x float>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x float> %value, ptr addrspace(1) %address
  ret void
}
