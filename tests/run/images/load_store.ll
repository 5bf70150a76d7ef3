; Each shape is read and written at places of which some are outside: those read as zero and drop the store.
;> not_on("gfx94", "gfx95")
;>
;> # The extents go from x on, as the coordinates do.
;> for shape, extents in {"1d": [70], "2d": [5, 7], "3d": [5, 3, 4], "cube": [4, 4, 6], "1darray": [5, 3], "2darray": [5, 3, 4],
;>                        "2dmsaa": [5, 3, 4], "2darraymsaa": [5, 3, 3, 2]}.items():
;>     keys = {"samples": extents[-1], "size": extents[:-1]} if "msaa" in shape else {"size": extents}
;>     order = [2, 3, 1, 0] if shape == "2darraymsaa" else range(len(extents))[::-1]
;>     texels = random(f32, [extents[axis] for axis in order] + [4])
;>     source, copy = (image(data, shape=shape, order="rgba", **keys) for data in (texels, 0 * texels))
;>     at, out = array([random(i32, 64, 0, extent) for extent in extents]), zeros((64, 4), f32)
;>     at[0, :2] = -1, extents[0]
;>     launch(f"copy_{shape}", source, copy, at, out)
;>     inside, want = tuple(at[axis, 2:] for axis in order), 0 * texels
;>     want[inside] = texels[inside]
;>     expect(out, np.concatenate([zeros((2, 4)), texels[inside]]))
;>     expect(copy, want)
;>
;> levels = [random(f32, (3, 4 >> level, 8 >> level, 4)) for level in range(3)]
;> texels, level = level_after_level(levels), random(i32, 64, 0, 3)
;> source, copy = (image(data, (8, 4, 3), shape="2darray", order="rgba", levels=3) for data in (texels, 0 * texels))
;> x, y, z, out = random(i32, 64, 0, 8) >> level, random(i32, 64, 0, 4) >> level, random(i32, 64, 0, 3), zeros((2, 64, 4), f32)
;> launch("levels", source, copy, array([x, y, z, level]), out)
;> read = array([levels[level[i]][z[i], y[i], x[i]] for i in range(64)])
;> expect(out, array([read, array([8 >> level, 4 >> level, full(64, 3), full(64, 3)], i32).T.copy().view(f32)]))
;> expect(copy, where(np.isin(texels, read), texels, 0 * texels))

define amdgpu_kernel void @copy_1d(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1d(<4 x float> %texel, i32 15, i32 %x, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_2d(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %texel = call <4 x float> @llvm.amdgcn.image.load.2d(i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d(<4 x float> %texel, i32 15, i32 %x, i32 %y, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_3d(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.load.3d(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.3d(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_cube(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.load.cube(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.cube(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_1darray(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %texel = call <4 x float> @llvm.amdgcn.image.load.1darray(i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1darray(<4 x float> %texel, i32 15, i32 %x, i32 %y, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_2darray(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.load.2darray(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2darray(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_2dmsaa(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %texel = call <4 x float> @llvm.amdgcn.image.load.2dmsaa(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2dmsaa(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @copy_2darraymsaa(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %w = call i32 @row_i32(ptr addrspace(1) %in, i32 3)
  %texel = call <4 x float> @llvm.amdgcn.image.load.2darraymsaa(i32 15, i32 %x, i32 %y, i32 %z, i32 %w, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2darraymsaa(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, i32 %w, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @levels(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %y = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %z = call i32 @row_i32(ptr addrspace(1) %in, i32 2)
  %level = call i32 @row_i32(ptr addrspace(1) %in, i32 3)
  %texel = call <4 x float> @llvm.amdgcn.image.load.mip.2darray(i32 15, i32 %x, i32 %y, i32 %z, i32 %level, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.mip.2darray(<4 x float> %texel, i32 15, i32 %x, i32 %y, i32 %z, i32 %level, <8 x i32> %copy, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  %size = call <4 x float> @llvm.amdgcn.image.getresinfo.2darray(i32 15, i32 %level, <8 x i32> %image, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 1, <4 x float> %size)
  ret void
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
