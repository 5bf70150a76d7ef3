; Channels of 16 bits: two in a register, or on gfx8 one.
;> not_on("gfx7", "gfx90a", "gfx94", "gfx95")
;>
;> texels, out = random(f32, (64, 4)), zeros((3, 64, 4), f16)
;> copy = image(0 * texels, 64, shape="1d", order="rgba")
;> launch("data", image(texels, 64, shape="1d", order="rgba"), copy, out)
;> expect(out, array([texels, np.pad(texels[:, 1:], ((0, 0), (0, 1))), np.pad(texels[:, 2:3], ((0, 0), (0, 3)))]))
;> expect(copy, texels.astype(f16))
;>
;> texels, at, out = texels.reshape(8, 8, 4), random(f32, (2, 64), 0, 8), zeros((2, 64, 4), f16)
;> launch("filtered_data", image(texels, (8, 8), order="rgba"), sampler(filter="linear", address="clamp_to_edge"), at, out)
;> expect(out, array([filtered(texels, at), gathered(texels, at, 2)]), ulp=1)

define amdgpu_kernel void @data(<8 x i32> %image, <8 x i32> %copy, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call <4 x half> @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call void @put_halves(ptr addrspace(1) %out, i32 0, <4 x half> %all)
  %three = call <3 x half> @llvm.amdgcn.image.load.1d(i32 14, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %widened = shufflevector <3 x half> %three, <3 x half> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @put_halves(ptr addrspace(1) %out, i32 1, <4 x half> %widened)
  %one = call half @llvm.amdgcn.image.load.1d(i32 4, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %alone = insertelement <4 x half> zeroinitializer, half %one, i32 0
  call void @put_halves(ptr addrspace(1) %out, i32 2, <4 x half> %alone)
  call void @llvm.amdgcn.image.store.1d(<4 x half> %all, i32 15, i32 %x, <8 x i32> %copy, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @filtered_data(<8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %s = call float @row_float(ptr addrspace(1) %in, i32 0)
  %t = call float @row_float(ptr addrspace(1) %in, i32 1)
  %blended = call <4 x half> @llvm.amdgcn.image.sample.lz.2d(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put_halves(ptr addrspace(1) %out, i32 0, <4 x half> %blended)
  %four = call <4 x half> @llvm.amdgcn.image.gather4.lz.2d(i32 4, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @put_halves(ptr addrspace(1) %out, i32 1, <4 x half> %four)
  ret void
}

define internal float @row_float(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x float], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load float, ptr addrspace(1) %address
  ret float %value
}

define internal void @put_halves(ptr addrspace(1) %out, i32 %row, <4 x half> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x half>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x half> %value, ptr addrspace(1) %address
  ret void
}
