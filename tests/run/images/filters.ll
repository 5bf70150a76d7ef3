; Nearest and linear filtering, in each shape and address mode.
;> not_on("gfx94", "gfx95")
;>
;> def positions(*extents):
;>     return array([(2 * random(i32, 64, -16 * extent, 24 * extent) + 1) / 16 for extent in extents], f32)
;>
;> out = zeros((64, 4), f32)
;> for filter in ("nearest", "linear"):
;>     for address in ("repeat", "mirrored_repeat", "clamp_to_edge", "clamp"):
;>         for size in ([8], [4, 8], [4, 2, 8]):
;>             texels, at, normalized = random(f32, size[::-1] + [4]), positions(*size), "repeat" in address
;>             launch(f"sample_{len(size)}d", image(texels, size, shape=f"{len(size)}d", order="rgba"),
;>                    sampler(filter=filter, address=address, normalized=normalized), at / array(size, f32)[:, None] if normalized else at, out)
;>             expect(out, filtered(texels, at, filter == "linear", address), atol=1e-6)
;>
;> # A layer is rounded and clamped, but never blended. Positions on a face of a cube go from 1 to 2.
;> for shape, size in (("1darray", [8, 3]), ("2darray", [4, 8, 3]), ("cube", [4, 4, 6])):
;>     texels, at = random(f32, size[::-1] + [4]), positions(*size[:-1])
;>     layer = random(i32, 64, 0, 6) if shape == "cube" else random(f32, 64, -1, 4)
;>     at = at % 4 if shape == "cube" else at
;>     given = at / array(size[:-1])[:, None] + (shape == "cube")
;>     launch(f"sample_{shape}", image(texels, size, shape=shape, order="rgba"),
;>            sampler(filter="linear", address="clamp_to_edge", normalized=True), array([*given, layer], f32), out)
;>     expect(out, filtered(texels, [*at, np.clip(np.rint(layer), 0, size[-1] - 1) + 0.5]), atol=1e-6)

define amdgpu_kernel void @sample_1d(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.1d(i32 15, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @sample_2d(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %y = call float @row_float(ptr addrspace(1) %in, i32 1)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @sample_3d(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %y = call float @row_float(ptr addrspace(1) %in, i32 1)
  %z = call float @row_float(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.3d(i32 15, float %x, float %y, float %z, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @sample_cube(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %y = call float @row_float(ptr addrspace(1) %in, i32 1)
  %z = call float @row_float(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.cube(i32 15, float %x, float %y, float %z, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @sample_1darray(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %y = call float @row_float(ptr addrspace(1) %in, i32 1)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.1darray(i32 15, float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @sample_2darray(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call float @row_float(ptr addrspace(1) %in, i32 0)
  %y = call float @row_float(ptr addrspace(1) %in, i32 1)
  %z = call float @row_float(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2darray(i32 15, float %x, float %y, float %z, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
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
