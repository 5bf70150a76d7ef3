; Rays against boxes and triangles, with both sizes of pointer and of direction. All numbers are exact in 16 bits.
;> only("gfx1")
;> def intersect(nodes, pointers, sorts=False, barycentrics=False):
;>     descriptor = array([0, sorts << 31, 0xFFFFFFFF, 8 << 28 | barycentrics << 24 | 0x3FF], u32)
;>     launch("intersect", nodes, descriptor.tobytes(), array([extent, *origin.T, *direction.T, *(1 / direction).T], f32), pointers, out)
;>
;> out = zeros((4, 64, 4), u32)
;> direction = 2.0 ** random(i32, (64, 3), -1, 2) * (2 * random(i32, (64, 3), 0, 2) - 1)
;> origin, extent = random(i32, (64, 3), -16, 16) / 8 - 4 * direction, random(i32, 64, 2, 12)
;>
;> # One node has corners of 32 bits, and the next the same in 16.
;> corners = array([random(i32, (4, 3), -12, 0), random(i32, (4, 3), 1, 12)]).swapaxes(0, 1) / 4 + arange(4)[:, None, None] / 64
;> children = array([0x100, 0x205, 0x301, 0x404], u32)
;> nodes = np.concatenate([children, corners.astype(f32).ravel().view(u32), zeros(4, u32), children, corners.astype(f16).ravel().view(u32)])
;> times = (corners - origin[:, None, None]) / direction[:, None, None]
;> enters, leaves = np.maximum(times.min(axis=2).max(axis=2), 0), np.minimum(times.max(axis=2).min(axis=2), extent[:, None])
;> hit, pointers = where(enters <= leaves, children, 0xFFFFFFFF), where(arange(64) % 2, 128 // 8 + 4, 5).astype(u32)
;> intersect(nodes, pointers)
;> expect(out, hit)
;> intersect(nodes, pointers, sorts=True)
;> order = np.argsort(where(enters <= leaves, enters, np.inf), axis=1)
;> expect(out, np.take_along_axis(hit, order, axis=1), where=(enters > 0).all(axis=1)[:, None])
;> assert 0.2 < np.mean(enters <= leaves) < 0.8
;>
;> # The five vertices make four triangles. The last word asks for the weights of each one's second and third corner.
;> vertices, kind = random(i32, (5, 3), -8, 8), arange(64, dtype=u32) % 4
;> node = np.concatenate([zeros(16, u32), vertices.astype(f32).ravel().view(u32), array([0x09090909], u32)])
;> a, b, c = vertices[array([[0, 1, 2], [1, 3, 2], [2, 3, 4], [2, 4, 0]])[kind]].swapaxes(0, 1)
;> t, u, v = np.linalg.solve(np.stack([-direction, b - a, c - a], axis=2), (origin - a)[..., None])[..., 0].T
;> hits = (t >= 0) & (u >= 0) & (v >= 0) & (u + v <= 1)
;> intersect(node, 64 // 8 + kind)
;> expect(out, array([full(64, 0x7F800000), full(64, 0x3F800000), full(64, 0x09090909), hits]).T, where=~hits[:, None] | (arange(4) > 1))
;> intersect(node, 64 // 8 + kind, barycentrics=True)
;> for result in results(out):
;>     got = result.view(f32)[:, hits]
;>     assert hits.sum() > 4 and np.allclose(got[..., [0, 2, 3]] / got[..., 1:2], array([t, u, v]).T[hits], atol=1e-6)

define amdgpu_kernel void @intersect(ptr addrspace(1) %nodes, <4 x i32> %absolute, ptr addrspace(1) %in, ptr addrspace(1) %pointers, ptr addrspace(1) %out) {
  %extent = call float @row_float(ptr addrspace(1) %in, i32 0)
  %ox = call float @row_float(ptr addrspace(1) %in, i32 1)
  %oy = call float @row_float(ptr addrspace(1) %in, i32 2)
  %oz = call float @row_float(ptr addrspace(1) %in, i32 3)
  %dx = call float @row_float(ptr addrspace(1) %in, i32 4)
  %dy = call float @row_float(ptr addrspace(1) %in, i32 5)
  %dz = call float @row_float(ptr addrspace(1) %in, i32 6)
  %ix = call float @row_float(ptr addrspace(1) %in, i32 7)
  %iy = call float @row_float(ptr addrspace(1) %in, i32 8)
  %iz = call float @row_float(ptr addrspace(1) %in, i32 9)
  %node = call i32 @row_i32(ptr addrspace(1) %pointers, i32 0)
  %origin.0 = insertelement <3 x float> poison, float %ox, i32 0
  %origin.1 = insertelement <3 x float> %origin.0, float %oy, i32 1
  %origin = insertelement <3 x float> %origin.1, float %oz, i32 2
  %direction.0 = insertelement <3 x float> poison, float %dx, i32 0
  %direction.1 = insertelement <3 x float> %direction.0, float %dy, i32 1
  %direction = insertelement <3 x float> %direction.1, float %dz, i32 2
  %inverse.0 = insertelement <3 x float> poison, float %ix, i32 0
  %inverse.1 = insertelement <3 x float> %inverse.0, float %iy, i32 1
  %inverse = insertelement <3 x float> %inverse.1, float %iz, i32 2
  %direction.half = fptrunc <3 x float> %direction to <3 x half>
  %inverse.half = fptrunc <3 x float> %inverse to <3 x half>
  ; A pointer of 32 bits counts from the descriptor's base, and one of 64 bits here from address zero.
  %address = ptrtoint ptr addrspace(1) %nodes to i64
  %base = lshr i64 %address, 8
  %base.words = bitcast i64 %base to <2 x i32>
  %base.wide = shufflevector <2 x i32> %base.words, <2 x i32> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %relative = or <4 x i32> %base.wide, %absolute
  %first = lshr i64 %address, 3
  %node.wide = zext i32 %node to i64
  %node.far = add i64 %first, %node.wide
  %words0 = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i32 %node, float %extent, <3 x float> %origin, <3 x float> %direction, <3 x float> %inverse, <4 x i32> %relative)
  %result0 = bitcast <4 x i32> %words0 to <4 x float>
  call void @put(ptr addrspace(1) %out, i32 0, <4 x float> %result0)
  %words1 = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i32 %node, float %extent, <3 x float> %origin, <3 x half> %direction.half, <3 x half> %inverse.half, <4 x i32> %relative)
  %result1 = bitcast <4 x i32> %words1 to <4 x float>
  call void @put(ptr addrspace(1) %out, i32 1, <4 x float> %result1)
  %words2 = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i64 %node.far, float %extent, <3 x float> %origin, <3 x float> %direction, <3 x float> %inverse, <4 x i32> %absolute)
  %result2 = bitcast <4 x i32> %words2 to <4 x float>
  call void @put(ptr addrspace(1) %out, i32 2, <4 x float> %result2)
  %words3 = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i64 %node.far, float %extent, <3 x float> %origin, <3 x half> %direction.half, <3 x half> %inverse.half, <4 x i32> %absolute)
  %result3 = bitcast <4 x i32> %words3 to <4 x float>
  call void @put(ptr addrspace(1) %out, i32 3, <4 x float> %result3)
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
