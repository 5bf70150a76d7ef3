; The status register is written only for lanes that fail, so the code must clear it first.
;> not_on("gfx90a", "gfx94", "gfx95")
;>
;> texels, out, statuses, missing = random(f32, (64, 4)), zeros((64, 4), f32), full((3, 64), 7, i32), arange(64) >= 40
;> launch("resident", image(texels, 64, shape="1d", order="rgba", resident=40), out, statuses)
;> expect(out, where(missing[:, None], 0, texels))
;> expect(statuses, array([missing, where(missing, 0, texels[:, 2].view(i32)), missing]))
;>
;> lod, statuses = random(f32, 64, 0, 3), full(64, 7, i32)
;> launch("warning", image(zeros(15, f32), 8, shape="1d", levels=4, lod_warning=2), sampler(mip_filter="nearest", normalized=True), lod, statuses)
;> expect(statuses, where(lod < 2, 2 | lod.astype(i32) << 16, 0))

define amdgpu_kernel void @resident(<8 x i32> %image, ptr addrspace(1) %out, ptr addrspace(1) %statuses) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call { <4 x float>, i32 } @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 1, i32 0)
  %all.texel = extractvalue { <4 x float>, i32 } %all, 0
  %all.status = extractvalue { <4 x float>, i32 } %all, 1
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %all.texel)
  call void @put_integer(ptr addrspace(1) %statuses, i32 0, i32 %all.status)
  %one = call { float, i32 } @llvm.amdgcn.image.load.1d(i32 4, i32 %x, <8 x i32> %image, i32 1, i32 0)
  %one.texel = extractvalue { float, i32 } %one, 0
  %one.status = extractvalue { float, i32 } %one, 1
  %blue = bitcast float %one.texel to i32
  call void @put_integer(ptr addrspace(1) %statuses, i32 1, i32 %blue)
  call void @put_integer(ptr addrspace(1) %statuses, i32 2, i32 %one.status)
  ret void
}

define amdgpu_kernel void @warning(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lod = call float @row_float(ptr addrspace(1) %in, i32 0)
  %result = call { <4 x float>, i32 } @llvm.amdgcn.image.sample.l.1d(i32 15, float 0.5, float %lod, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 2, i32 0)
  %status = extractvalue { <4 x float>, i32 } %result, 1
  call void @put_integer(ptr addrspace(1) %out, i32 0, i32 %status)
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

define internal void @put_integer(ptr addrspace(1) %out, i32 %row, i32 %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %row, i32 %lane
  store i32 %value, ptr addrspace(1) %address
  ret void
}
