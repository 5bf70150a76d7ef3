; Every operand of a sample has its own effect on the result, so one in the wrong place shows.
;> not_on("gfx90a", "gfx94", "gfx95")
;>
;> def compared(levels, reference, function):
;>     """For each lane, `function` of the levels with 1 where its reference is less than red."""
;>     return array([function([(value < level[..., :1]) * 1.0 for level in levels])[lane] for lane, value in enumerate(reference)])
;>
;> def lod_of(slopes, size):
;>     return np.log2(np.linalg.norm(slopes.reshape(2, -1, 64) * array(size)[:, None], axis=1).max(axis=0))
;>
;> def pack(offsets):
;>     return sum((offset & 63) << 8 * axis for axis, offset in enumerate(offsets))
;>
;> trilinear = sampler(filter="linear", mip_filter="linear", address="clamp_to_edge", normalized=True, compare="lt")
;> size = array([[16], [8]])
;> levels = [random(f32, (8 >> level, 16 >> level, 4)) for level in range(4)]
;> at, lod, bias, reference = random(f32, (2, 64), 0, 1), random(f32, 64, -1, 4), random(f32, 64, -3, 1), random(f32, 64)
;> slopes, offsets, out = random(f32, (4, 64), -0.3, 0.3), random(i32, (2, 64), -3, 4), zeros((15, 64, 4), f32)
;> launch("variants", image(level_after_level(levels), (16, 8), order="rgba", levels=4), trilinear,
;>        array([*at, lod, bias, reference, *slopes]), pack(offsets), out)
;> quad = arange(64) & ~3
;> implicit = lod_of(array([at[:, quad + 1] - at[:, quad], at[:, quad + 2] - at[:, quad]]), [16, 8])
;> explicit, red = lod_of(slopes, [16, 8]), array([1, 0, 0, 0])
;> nearest = np.floor(np.clip(lod, 0, 3) + 0.5).astype(int)
;> expect(out, array([
;>     across_levels(levels, at, 0),
;>     across_levels(levels, at, lod),
;>     across_levels(levels, at, implicit),
;>     across_levels(levels, at, implicit + bias),
;>     across_levels(levels, at, np.maximum(implicit, lod)),
;>     across_levels(levels, at, explicit),
;>     across_levels(levels, at, lod, offsets),
;>     across_levels(levels, at, np.maximum(implicit + bias, lod), offsets),
;>     red * compared(levels, reference, lambda passed: across_levels(passed, at, 0)),
;>     red * compared(levels, reference, lambda passed: across_levels(passed, at, np.maximum(implicit + bias, lod), offsets)),
;>     red * compared(levels, reference, lambda passed: across_levels(passed, at, np.maximum(explicit, lod), offsets)),
;>     gathered(levels[0], at * size, 1),
;>     array([gathered(levels[level], at * (size >> level), 3) for level in range(4)])[nearest, arange(64)],
;>     compared(levels, reference, lambda passed: gathered(passed[0], at * size + offsets, 0)),
;>     array([np.clip(implicit, 0, 3), implicit, 0 * lod, 0 * lod]).T,
;> ]), atol=1e-5)
;>
;> levels = [random(f32, (4 >> level, 8 >> level, 16 >> level, 1)) for level in range(3)]
;> at, slopes, offsets, out = random(f32, (3, 64), 0, 1), random(f32, (6, 64), -0.2, 0.2), random(i32, (3, 64), -2, 3), zeros(64, f32)
;> launch("longest", image(level_after_level(levels), (16, 8, 4), shape="3d", levels=3), trilinear,
;>        array([*at, lod, reference, *slopes]), pack(offsets), out)
;> clamped = np.maximum(lod_of(slopes, [16, 8, 4]), lod)
;> expect(out, compared(levels, reference, lambda passed: across_levels(passed, at, clamped, offsets)), atol=1e-5)

define amdgpu_kernel void @variants(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %packed, ptr addrspace(1) %out) {
  %s = call float @row_float(ptr addrspace(1) %in, i32 0)
  %t = call float @row_float(ptr addrspace(1) %in, i32 1)
  %lod = call float @row_float(ptr addrspace(1) %in, i32 2)
  %bias = call float @row_float(ptr addrspace(1) %in, i32 3)
  %reference = call float @row_float(ptr addrspace(1) %in, i32 4)
  %dsdh = call float @row_float(ptr addrspace(1) %in, i32 5)
  %dtdh = call float @row_float(ptr addrspace(1) %in, i32 6)
  %dsdv = call float @row_float(ptr addrspace(1) %in, i32 7)
  %dtdv = call float @row_float(ptr addrspace(1) %in, i32 8)
  %offsets = call i32 @row_i32(ptr addrspace(1) %packed, i32 0)
  %sample_lz = call <4 x float> @llvm.amdgcn.image.sample.lz.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %sample_lz)
  %sample_l = call <4 x float> @llvm.amdgcn.image.sample.l.2d(i32 15, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 1, <4 x float> %sample_l)
  %sample = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 2, <4 x float> %sample)
  %sample_b = call <4 x float> @llvm.amdgcn.image.sample.b.2d(i32 15, float %bias, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 3, <4 x float> %sample_b)
  %sample_cl = call <4 x float> @llvm.amdgcn.image.sample.cl.2d(i32 15, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 4, <4 x float> %sample_cl)
  %sample_d = call <4 x float> @llvm.amdgcn.image.sample.d.2d(i32 15, float %dsdh, float %dtdh, float %dsdv, float %dtdv, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 5, <4 x float> %sample_d)
  %sample_l_o = call <4 x float> @llvm.amdgcn.image.sample.l.o.2d(i32 15, i32 %offsets, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 6, <4 x float> %sample_l_o)
  %sample_b_cl_o = call <4 x float> @llvm.amdgcn.image.sample.b.cl.o.2d(i32 15, i32 %offsets, float %bias, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 7, <4 x float> %sample_b_cl_o)
  %sample_c_lz.red = call float @llvm.amdgcn.image.sample.c.lz.2d(i32 1, float %reference, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sample_c_lz = insertelement <4 x float> zeroinitializer, float %sample_c_lz.red, i32 0
  call void @put(ptr addrspace(1) %out, i32 8, <4 x float> %sample_c_lz)
  %sample_c_b_cl_o.red = call float @llvm.amdgcn.image.sample.c.b.cl.o.2d(i32 1, i32 %offsets, float %bias, float %reference, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sample_c_b_cl_o = insertelement <4 x float> zeroinitializer, float %sample_c_b_cl_o.red, i32 0
  call void @put(ptr addrspace(1) %out, i32 9, <4 x float> %sample_c_b_cl_o)
  %sample_c_d_cl_o.red = call float @llvm.amdgcn.image.sample.c.d.cl.o.2d(i32 1, i32 %offsets, float %reference, float %dsdh, float %dtdh, float %dsdv, float %dtdv, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sample_c_d_cl_o = insertelement <4 x float> zeroinitializer, float %sample_c_d_cl_o.red, i32 0
  call void @put(ptr addrspace(1) %out, i32 10, <4 x float> %sample_c_d_cl_o)
  %gather4_lz = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d(i32 2, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 11, <4 x float> %gather4_lz)
  %gather4_l = call <4 x float> @llvm.amdgcn.image.gather4.l.2d(i32 8, float %s, float %t, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 12, <4 x float> %gather4_l)
  %gather4_c_lz_o = call <4 x float> @llvm.amdgcn.image.gather4.c.lz.o.2d(i32 1, i32 %offsets, float %reference, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 13, <4 x float> %gather4_c_lz_o)
  %lods = call <2 x float> @llvm.amdgcn.image.getlod.2d(i32 3, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %getlod = shufflevector <2 x float> %lods, <2 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @put(ptr addrspace(1) %out, i32 14, <4 x float> %getlod)
  ret void
}

define amdgpu_kernel void @longest(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %packed, ptr addrspace(1) %out) {
  %s = call float @row_float(ptr addrspace(1) %in, i32 0)
  %t = call float @row_float(ptr addrspace(1) %in, i32 1)
  %r = call float @row_float(ptr addrspace(1) %in, i32 2)
  %clamp = call float @row_float(ptr addrspace(1) %in, i32 3)
  %reference = call float @row_float(ptr addrspace(1) %in, i32 4)
  %dsdh = call float @row_float(ptr addrspace(1) %in, i32 5)
  %dtdh = call float @row_float(ptr addrspace(1) %in, i32 6)
  %drdh = call float @row_float(ptr addrspace(1) %in, i32 7)
  %dsdv = call float @row_float(ptr addrspace(1) %in, i32 8)
  %dtdv = call float @row_float(ptr addrspace(1) %in, i32 9)
  %drdv = call float @row_float(ptr addrspace(1) %in, i32 10)
  %offsets = call i32 @row_i32(ptr addrspace(1) %packed, i32 0)
  %passed = call float @llvm.amdgcn.image.sample.c.d.cl.o.3d(i32 1, i32 %offsets, float %reference, float %dsdh, float %dtdh, float %drdh, float %dsdv, float %dtdv, float %drdv, float %s, float %t, float %r, float %clamp, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put_float(ptr addrspace(1) %out, i32 0, float %passed)
  ret void
}

define internal float @row_float(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load float, ptr addrspace(1) %address
  ret float %value
}

define internal i32 @row_i32(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load i32, ptr addrspace(1) %address
  ret i32 %value
}

define internal void @put(ptr addrspace(1) %out, i32 %row, <4 x float> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x float>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x float> %value, ptr addrspace(1) %address
  ret void
}

define internal void @put_float(ptr addrspace(1) %out, i32 %row, float %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %out, i32 %row, i32 %lane
  store float %value, ptr addrspace(1) %address
  ret void
}
