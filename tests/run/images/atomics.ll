; Each atomic works on a row of its own.
;> not_on("gfx94", "gfx95")
;>
;> old, data = random(u32, (13, 64)), random(u32, 64)
;> comparand, out, texels = where(arange(64) % 2, old[12], data), 0 * old, image(old, (64, 13))
;> launch("each", texels, array([data, comparand]), out)
;> expect(out, old)
;> signed = lambda choose, row: choose(row.view(i32), data.view(i32)).view(u32)
;> expect(texels, array([
;>     data, old[1] + data, old[2] - data, signed(np.minimum, old[3]), np.minimum(old[4], data), signed(np.maximum, old[5]),
;>     np.maximum(old[6], data), old[7] & data, old[8] | data, old[9] ^ data, where(old[10] >= data, 0, old[10] + 1),
;>     where(old[11] > data, data, old[11] - 1), where(old[12] == comparand, data, old[12])]))
;>
;> old, out = random(u64, (2, 64)), zeros(64, u64)
;> texels, data = image(old, (64, 2)), where(arange(64) % 2, old[1], random(u64, 64))
;> launch("wide", texels, data, out)
;> expect(out, old[1])
;> expect(texels, array([old[0] + data, where(old[1] == data, old[0], old[1])]))
;>
;> counts, bins = image(zeros(8, u32), 8, shape="1d"), random(i32, 64, 0, 8)
;> launch("histogram", counts, bins)
;> expect(counts, np.bincount(bins, minlength=8))

define amdgpu_kernel void @each(<8 x i32> %image, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %data = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %comparand = call i32 @row_i32(ptr addrspace(1) %in, i32 1)
  %swap = call i32 @llvm.amdgcn.image.atomic.swap.2d(i32 %data, i32 %x, i32 0, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 0, i32 %swap)
  %add = call i32 @llvm.amdgcn.image.atomic.add.2d(i32 %data, i32 %x, i32 1, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 1, i32 %add)
  %sub = call i32 @llvm.amdgcn.image.atomic.sub.2d(i32 %data, i32 %x, i32 2, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 2, i32 %sub)
  %smin = call i32 @llvm.amdgcn.image.atomic.smin.2d(i32 %data, i32 %x, i32 3, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 3, i32 %smin)
  %umin = call i32 @llvm.amdgcn.image.atomic.umin.2d(i32 %data, i32 %x, i32 4, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 4, i32 %umin)
  %smax = call i32 @llvm.amdgcn.image.atomic.smax.2d(i32 %data, i32 %x, i32 5, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 5, i32 %smax)
  %umax = call i32 @llvm.amdgcn.image.atomic.umax.2d(i32 %data, i32 %x, i32 6, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 6, i32 %umax)
  %and = call i32 @llvm.amdgcn.image.atomic.and.2d(i32 %data, i32 %x, i32 7, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 7, i32 %and)
  %or = call i32 @llvm.amdgcn.image.atomic.or.2d(i32 %data, i32 %x, i32 8, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 8, i32 %or)
  %xor = call i32 @llvm.amdgcn.image.atomic.xor.2d(i32 %data, i32 %x, i32 9, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 9, i32 %xor)
  %inc = call i32 @llvm.amdgcn.image.atomic.inc.2d(i32 %data, i32 %x, i32 10, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 10, i32 %inc)
  %dec = call i32 @llvm.amdgcn.image.atomic.dec.2d(i32 %data, i32 %x, i32 11, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 11, i32 %dec)
  %cmpswap = call i32 @llvm.amdgcn.image.atomic.cmpswap.2d(i32 %data, i32 %comparand, i32 %x, i32 12, <8 x i32> %image, i32 0, i32 0)
  call void @put_integer(ptr addrspace(1) %out, i32 12, i32 %cmpswap)
  ret void
}

define amdgpu_kernel void @wide(<8 x i32> %image, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, ptr addrspace(1) %in, i32 %x
  %data = load i64, ptr addrspace(1) %from
  %old = call i64 @llvm.amdgcn.image.atomic.add.2d(i64 %data, i32 %x, i32 0, <8 x i32> %image, i32 0, i32 0)
  %seen = call i64 @llvm.amdgcn.image.atomic.cmpswap.2d(i64 %old, i64 %data, i32 %x, i32 1, <8 x i32> %image, i32 0, i32 0)
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %seen, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @histogram(<8 x i32> %image, ptr addrspace(1) %in) {
  %bin = call i32 @row_i32(ptr addrspace(1) %in, i32 0)
  %unused = call i32 @llvm.amdgcn.image.atomic.add.1d(i32 1, i32 %bin, <8 x i32> %image, i32 0, i32 0)
  ret void
}

define internal i32 @row_i32(ptr addrspace(1) %in, i32 %row) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %row, i32 %lane
  %value = load i32, ptr addrspace(1) %address
  ret i32 %value
}

define internal void @put_integer(ptr addrspace(1) %out, i32 %row, i32 %value) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %row, i32 %lane
  store i32 %value, ptr addrspace(1) %address
  ret void
}
