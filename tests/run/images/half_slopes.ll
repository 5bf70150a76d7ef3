; RDNA takes slopes of 16 bits beside coordinates of 32.
;> only("gfx1")
;> levels = [random(f32, (4 >> level, 8 >> level, 16 >> level, 4)) for level in range(3)]
;> volume = image(level_after_level(levels), (16, 8, 4), shape="3d", order="rgba", levels=3)
;> trilinear = sampler(filter="linear", mip_filter="linear", address="clamp_to_edge", normalized=True)
;> def lod_of(slopes):
;>     return np.log2(np.linalg.norm(slopes.reshape(2, 3, 64) * array([[16], [8], [4]]), axis=1).max(axis=0))
;>
;> at, slopes, out = random(f32, (3, 64), 0, 1), random(f16, (6, 64), -0.2, 0.2), zeros((64, 4), f32)
;> launch("slopes", volume, trilinear, at, slopes, out)
;> expect(out, across_levels(levels, at, lod_of(slopes.astype(f64))), atol=1e-5)

define amdgpu_kernel void @slopes(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %halves, ptr addrspace(1) %out) {
  %s = call float @row_float(ptr addrspace(1) %in, i32 0)
  %t = call float @row_float(ptr addrspace(1) %in, i32 1)
  %r = call float @row_float(ptr addrspace(1) %in, i32 2)
  %dsdh = call half @row_half(ptr addrspace(1) %halves, i32 0)
  %dtdh = call half @row_half(ptr addrspace(1) %halves, i32 1)
  %drdh = call half @row_half(ptr addrspace(1) %halves, i32 2)
  %dsdv = call half @row_half(ptr addrspace(1) %halves, i32 3)
  %dtdv = call half @row_half(ptr addrspace(1) %halves, i32 4)
  %drdv = call half @row_half(ptr addrspace(1) %halves, i32 5)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.d.3d(i32 15, half %dsdh, half %dtdh, half %drdh, half %dsdv, half %dtdv, half %drdv, float %s, float %t, float %r, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define internal float @row_float(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load float, ptr addrspace(1) %address
  ret float %value
}

define internal half @row_half(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x half], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load half, ptr addrspace(1) %address
  ret half %value
}

define internal void @put(ptr addrspace(1) %out, i32 %row, <4 x float> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x float>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x float> %value, ptr addrspace(1) %address
  ret void
}
