; The minimum and maximum of floats.
;> only("gfx7", "gfx10", "gfx12")
;> old, data, out = random(f32, (2, 64)), random(f32, 64), zeros((2, 64), f32)
;> texels = image(old, (64, 2))
;> launch("extremes", texels, data, out)
;> expect(out, old)
;> expect(texels, array([np.minimum(old[0], data), np.maximum(old[1], data)]))

define amdgpu_kernel void @extremes(<8 x i32> %image, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %data = call float @row_float(ptr addrspace(1) %in, i32 0)
  %fmin = call float @llvm.amdgcn.image.atomic.fmin.2d(float %data, i32 %x, i32 0, <8 x i32> %image, i32 0, i32 0)
  call void @put_float(ptr addrspace(1) %out, i32 0, float %fmin)
  %fmax = call float @llvm.amdgcn.image.atomic.fmax.2d(float %data, i32 %x, i32 1, <8 x i32> %image, i32 0, i32 0)
  call void @put_float(ptr addrspace(1) %out, i32 1, float %fmax)
  ret void
}

define internal float @row_float(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load float, ptr addrspace(1) %address
  ret float %value
}

define internal void @put_float(ptr addrspace(1) %out, i32 %row, float %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %out, i32 %row, i32 %lane
  store float %value, ptr addrspace(1) %address
  ret void
}
