; OpenCL's required formats, and channel masks.
;> not_on("gfx94", "gfx95")
;>
;> def channels(stored, order, normalized):
;>     """As read_imagef, read_imagei or read_imageui gives them, in the bits of floats."""
;>     kind = f32 if normalized or stored.dtype.kind == "f" else i32
;>     values = np.maximum(stored / np.iinfo(stored.dtype).max, -1) if normalized else stored
;>     result = np.tile(array([0, 0, 0, 1], kind), (64, 1))
;>     result[:, ["rgba".index(letter) for letter in order]] = values.astype(kind)
;>     return result.view(f32)
;>
;> types = [(type, False) for type in (i8, i16, i32, u8, u16, u32, f16, f32)] + [(type, True) for type in (u8, u16, i8, i16)]
;> for order, type, normalized in [(order, *type) for order in ("r", "rg", "rgba") for type in types] + [("bgra", u8, True)]:
;>     stored, out = random(type, (64, len(order))), zeros((64, 4), f32)
;>     launch("read", image(stored, 64, shape="1d", order=order, normalized=normalized), out)
;>     expect(out, channels(stored, order, normalized))
;>     if len(order) == 4:
;>         written = image(0 * stored, 64, shape="1d", order=order, normalized=normalized)
;>         launch("write", written, channels(stored, order, normalized))
;>         expect(written, np.maximum(stored, -np.iinfo(type).max) if normalized and type in (i8, i16) else stored)
;>
;> stored = random(u8, (64, 4))
;> launch("read", image(stored, 64, shape="1d", order="srgba", normalized=True), out)
;> curved = where(stored / 255 <= 0.04045, stored / 255 / 12.92, ((stored / 255 + 0.055) / 1.055) ** 2.4)
;> expect(out, where(arange(4) < 3, curved, stored / 255), ulp=1)
;>
;> written, values = image(0 * stored, 64, shape="1d", order="rgba", normalized=True), random(f32, (64, 4), -1, 2)
;> launch("write", written, values)
;> expect(written, np.rint(np.clip(values, 0, 1).astype(f64) * 255))
;>
;> launch("read_buffer", image(stored[:60], 60, shape="buffer", order="bgra", normalized=True), out)
;> expect(out, where(arange(64)[:, None] < 60, channels(stored, "bgra", True), 0))
;>
;> out = zeros((3, 64), f32)
;> launch("some_channels", image(values, 64, shape="1d", order="rgba"), out)
;> expect(out, values.T[1:])

define amdgpu_kernel void @read(<8 x i32> %image, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %texel = call <4 x float> @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @write(<8 x i32> %image, ptr addrspace(1) %in) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr <4 x float>, ptr addrspace(1) %in, i32 %x
  %texel = load <4 x float>, ptr addrspace(1) %address
  call void @llvm.amdgcn.image.store.1d(<4 x float> %texel, i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @read_buffer(<4 x i32> %image, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %texel = call <4 x float> @llvm.amdgcn.struct.buffer.load.format(<4 x i32> %image, i32 %x, i32 0, i32 0, i32 0)
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %texel)
  ret void
}

define amdgpu_kernel void @some_channels(<8 x i32> %image, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call <4 x float> @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %green = extractelement <4 x float> %all, i32 1
  %alpha = extractelement <4 x float> %all, i32 3
  %masked = call <3 x float> @llvm.amdgcn.image.load.1d(i32 13, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %blue = extractelement <3 x float> %masked, i32 1
  call void @put_float(ptr addrspace(1) %out, i32 0, float %green)
  call void @put_float(ptr addrspace(1) %out, i32 1, float %blue)
  call void @put_float(ptr addrspace(1) %out, i32 2, float %alpha)
  ret void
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
