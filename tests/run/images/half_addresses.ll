; Addresses of 16 bits share registers, but a bias and each direction of the slopes start a new one.
;> not_on("gfx7", "gfx8", "gfx90a", "gfx94", "gfx95")
;> levels = [random(f32, (4 >> level, 8 >> level, 16 >> level, 4)) for level in range(3)]
;> volume = image(level_after_level(levels), (16, 8, 4), shape="3d", order="rgba", levels=3)
;> trilinear = sampler(filter="linear", mip_filter="linear", address="clamp_to_edge", normalized=True)
;> def lod_of(slopes):
;>     return np.log2(np.linalg.norm(slopes.reshape(2, 3, 64) * array([[16], [8], [4]]), axis=1).max(axis=0))
;>
;> level, out = random(i16, 64, 0, 3), zeros((2, 64, 4), f32)
;> x, y, z = (random(i16, 64, 0, extent) >> level for extent in (16, 8, 4))
;> launch("integers", volume, array([x, y, z, level]), out)
;> expect(out, array([levels[0][z, y, x], [levels[level[i]][z[i], y[i], x[i]] for i in range(64)]]))
;>
;> at, lod, bias, slopes = random(f16, (3, 64), 0, 1), random(f16, 64, -1, 2), random(f16, 64, -3, 0), random(f16, (6, 64), -0.2, 0.2)
;> out, quad = zeros((4, 64, 4), f32), arange(64) & ~3
;> launch("floats", volume, trilinear, array([*at, lod, bias, *slopes]), out)
;> at, lod = at.astype(f64), lod.astype(f64)
;> implicit = lod_of(array([at[:, quad + 1] - at[:, quad], at[:, quad + 2] - at[:, quad]]))
;> lods = [0, lod, np.maximum(implicit + bias, lod), np.maximum(lod_of(slopes.astype(f64)), lod)]
;> expect(out, array([across_levels(levels, at, each) for each in lods]), atol=1e-5)

define amdgpu_kernel void @integers(<8 x i32> %image, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i16 @row_i16(ptr addrspace(1) %in, i32 0)
  %y = call i16 @row_i16(ptr addrspace(1) %in, i32 1)
  %z = call i16 @row_i16(ptr addrspace(1) %in, i32 2)
  %level = call i16 @row_i16(ptr addrspace(1) %in, i32 3)
  %first = call <4 x float> @llvm.amdgcn.image.load.3d(i32 15, i16 %x, i16 %y, i16 %z, <8 x i32> %image, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %first)
  %any = call <4 x float> @llvm.amdgcn.image.load.mip.3d(i32 15, i16 %x, i16 %y, i16 %z, i16 %level, <8 x i32> %image, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 1, <4 x float> %any)
  ret void
}

define amdgpu_kernel void @floats(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %s = call half @row_half(ptr addrspace(1) %in, i32 0)
  %t = call half @row_half(ptr addrspace(1) %in, i32 1)
  %r = call half @row_half(ptr addrspace(1) %in, i32 2)
  %lod = call half @row_half(ptr addrspace(1) %in, i32 3)
  %bias = call half @row_half(ptr addrspace(1) %in, i32 4)
  %dsdh = call half @row_half(ptr addrspace(1) %in, i32 5)
  %dtdh = call half @row_half(ptr addrspace(1) %in, i32 6)
  %drdh = call half @row_half(ptr addrspace(1) %in, i32 7)
  %dsdv = call half @row_half(ptr addrspace(1) %in, i32 8)
  %dtdv = call half @row_half(ptr addrspace(1) %in, i32 9)
  %drdv = call half @row_half(ptr addrspace(1) %in, i32 10)
  %lz = call <4 x float> @llvm.amdgcn.image.sample.lz.3d(i32 15, half %s, half %t, half %r, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %lz)
  %l = call <4 x float> @llvm.amdgcn.image.sample.l.3d(i32 15, half %s, half %t, half %r, half %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 1, <4 x float> %l)
  %b = call <4 x float> @llvm.amdgcn.image.sample.b.cl.3d(i32 15, half %bias, half %s, half %t, half %r, half %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 2, <4 x float> %b)
  %d = call <4 x float> @llvm.amdgcn.image.sample.d.cl.3d(i32 15, half %dsdh, half %dtdh, half %drdh, half %dsdv, half %dtdv, half %drdv, half %s, half %t, half %r, half %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 3, <4 x float> %d)
  ret void
}

define internal half @row_half(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x half], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load half, ptr addrspace(1) %address
  ret half %value
}

define internal i16 @row_i16(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x i16], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load i16, ptr addrspace(1) %address
  ret i16 %value
}

define internal void @put(ptr addrspace(1) %out, i32 %row, <4 x float> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x float>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x float> %value, ptr addrspace(1) %address
  ret void
}
