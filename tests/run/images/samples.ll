; One channel of four samples at once.
;> only("gfx11", "gfx12")
;> texels, out = random(f32, (8, 64, 4)), zeros((64, 4), f32)
;> launch("blue", image(texels, (64, 1), shape="2dmsaa", order="rgba", samples=8), out)
;> expect(out, texels[4:, :, 2].T)

define amdgpu_kernel void @blue(<8 x i32> %image, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %samples = call <4 x float> @llvm.amdgcn.image.msaa.load.2dmsaa(i32 4, i32 %x, i32 0, i32 4, <8 x i32> %image, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %samples)
  ret void
}

define internal void @put(ptr addrspace(1) %out, i32 %row, <4 x float> %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x <4 x float>], ptr addrspace(1) %out, i32 %row, i32 %lane
  store <4 x float> %value, ptr addrspace(1) %address
  ret void
}
