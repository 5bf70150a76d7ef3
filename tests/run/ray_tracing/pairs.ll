; RDNA 4's instructions for two nodes at once, which also take a ray into an instance.
;> only("gfx12")
;> def intersect(kernel, words, *pointers, sorts_eight=False):
;>     descriptor = array([0, 1 << 31, 0xFFFFFFFF, 8 << 28 | 1 << 22 | sorts_eight << 21 | 0x3FF], u32)
;>     nodes = np.concatenate([np.ravel(part).view(u32) for part in words])
;>     launch(kernel, nodes, descriptor.tobytes(), array([extent, *ray.T], f32), array([full(64, each) for each in (*pointers, 0)], u32), out)
;>
;> def rows(*parts):
;>     return np.concatenate([np.broadcast_to(part, (64, np.shape(part)[-1])) for part in parts], axis=1)
;>
;> # The rays go along z, through eight slabs in a shuffled order, until their extent ends.
;> out, none, extent = zeros((64, 16), u32), full(2, 0xFFFFFFFF), arange(64) / 8 + 0.5
;> ray = rows(random(i32, (64, 2), 1, 8) / 8, [0, 2**-20, 2**-20, 1]).astype(f32)
;> starts = array([5, 2, 8, 1, 7, 3, 4, 6])
;> boxes = [(8 * part.astype(u32) + 5, array([[-9, -9, z, 9, 9, z + 0.5] for z in part], f32), zeros(4, u32)) for part in starts.reshape(2, 4)]
;> def reached(starts):
;>     return where(np.sort(starts) <= extent[:, None], 8 * np.sort(starts) + 5, 0xFFFFFFFF)
;>
;> intersect("dual", [*boxes[0], *boxes[1]], 16 + 5, 5)
;> expect(out, rows(reached(starts[4:]), reached(starts[:4]), none, ray.view(u32)))
;> intersect("wide", [*boxes[0], *boxes[1]], 2, sorts_eight=True)
;> expect(out, rows(reached(starts), none, ray.view(u32)))
;>
;> # Two triangles make the unit square at z = 2. Their geometry is number 77, and their id 55.
;> square = [array([0, 0, 2, 1, 0, 2, 0, 1, 2, 1, 1, 2], f32), array([0, 0, 77, 55], u32)]
;> lower = ray[:, :2].sum(axis=1, keepdims=True) < 1
;> for kernel, pointers in (("dual", (0, 1)), ("wide", (1,))):
;>     intersect(kernel, square, *pointers)
;>     expect(out, rows([0, 0, 55], lower, [0, 0, 55], ~lower, [77, 77], ray.view(u32)), where=(arange(16) % 4 > 1) | (arange(16) > 7))
;>
;> matrix = array([[0, 2, 0, 1], [-1, 0, 0, 3], [0, 0, 4, 5]], f32)
;> moved = rows(ray[:, :3] @ matrix[:, :3].T + matrix[:, 3], ray[:, 3:] @ matrix[:, :3].T).astype(f32)
;> for mask, root, after in ((6, 0x45, moved), (5, 0xFFFFFFFF, ray)):
;>     intersect("dual", [matrix, array([0x1230, 0x7, 0x45, mask << 24 | 99], u32)], 6, 0xFFFFFFFF)
;>     expect(out, rows([0, 0, 0x1230, 7, 0, 0, 99, root], none, after.view(u32)), where=(arange(16) % 4 > 1) | (arange(16) > 7))

define amdgpu_kernel void @dual(ptr addrspace(1) %nodes, <4 x i32> %descriptor, ptr addrspace(1) %in, ptr addrspace(1) %pointers, ptr addrspace(1) %out) {
  %extent = call float @row_float(ptr addrspace(1) %in, i32 0)
  %ox = call float @row_float(ptr addrspace(1) %in, i32 1)
  %oy = call float @row_float(ptr addrspace(1) %in, i32 2)
  %oz = call float @row_float(ptr addrspace(1) %in, i32 3)
  %dx = call float @row_float(ptr addrspace(1) %in, i32 4)
  %dy = call float @row_float(ptr addrspace(1) %in, i32 5)
  %dz = call float @row_float(ptr addrspace(1) %in, i32 6)
  %node = call i32 @row_i32(ptr addrspace(1) %pointers, i32 0)
  %other = call i32 @row_i32(ptr addrspace(1) %pointers, i32 1)
  %origin.0 = insertelement <3 x float> poison, float %ox, i32 0
  %origin.1 = insertelement <3 x float> %origin.0, float %oy, i32 1
  %origin = insertelement <3 x float> %origin.1, float %oz, i32 2
  %direction.0 = insertelement <3 x float> poison, float %dx, i32 0
  %direction.1 = insertelement <3 x float> %direction.0, float %dy, i32 1
  %direction = insertelement <3 x float> %direction.1, float %dz, i32 2
  %address = ptrtoint ptr addrspace(1) %nodes to i64
  %base = lshr i64 %address, 3
  %half = insertelement <2 x i32> poison, i32 %node, i32 0
  %pair = insertelement <2 x i32> %half, i32 %other, i32 1
  %result = call { <10 x i32>, <3 x float>, <3 x float> } @llvm.amdgcn.image.bvh.dual.intersect.ray(i64 %base, float %extent, i8 2, <3 x float> %origin, <3 x float> %direction, <2 x i32> %pair, <4 x i32> %descriptor)
  call void @keep(ptr addrspace(1) %out, { <10 x i32>, <3 x float>, <3 x float> } %result)
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %nodes, <4 x i32> %descriptor, ptr addrspace(1) %in, ptr addrspace(1) %pointers, ptr addrspace(1) %out) {
  %extent = call float @row_float(ptr addrspace(1) %in, i32 0)
  %ox = call float @row_float(ptr addrspace(1) %in, i32 1)
  %oy = call float @row_float(ptr addrspace(1) %in, i32 2)
  %oz = call float @row_float(ptr addrspace(1) %in, i32 3)
  %dx = call float @row_float(ptr addrspace(1) %in, i32 4)
  %dy = call float @row_float(ptr addrspace(1) %in, i32 5)
  %dz = call float @row_float(ptr addrspace(1) %in, i32 6)
  %node = call i32 @row_i32(ptr addrspace(1) %pointers, i32 0)
  %other = call i32 @row_i32(ptr addrspace(1) %pointers, i32 1)
  %origin.0 = insertelement <3 x float> poison, float %ox, i32 0
  %origin.1 = insertelement <3 x float> %origin.0, float %oy, i32 1
  %origin = insertelement <3 x float> %origin.1, float %oz, i32 2
  %direction.0 = insertelement <3 x float> poison, float %dx, i32 0
  %direction.1 = insertelement <3 x float> %direction.0, float %dy, i32 1
  %direction = insertelement <3 x float> %direction.1, float %dz, i32 2
  %address = ptrtoint ptr addrspace(1) %nodes to i64
  %base = lshr i64 %address, 3
  %result = call { <10 x i32>, <3 x float>, <3 x float> } @llvm.amdgcn.image.bvh8.intersect.ray(i64 %base, float %extent, i8 2, <3 x float> %origin, <3 x float> %direction, i32 %node, <4 x i32> %descriptor)
  call void @keep(ptr addrspace(1) %out, { <10 x i32>, <3 x float>, <3 x float> } %result)
  ret void
}

define internal void @keep(ptr addrspace(1) %out, { <10 x i32>, <3 x float>, <3 x float> } %result) alwaysinline {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %words = extractvalue { <10 x i32>, <3 x float>, <3 x float> } %result, 0
  %origin = extractvalue { <10 x i32>, <3 x float>, <3 x float> } %result, 1
  %direction = extractvalue { <10 x i32>, <3 x float>, <3 x float> } %result, 2
  %words.address = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %lane, i32 0
  store <10 x i32> %words, ptr addrspace(1) %words.address, align 4
  %origin.address = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %lane, i32 10
  store <3 x float> %origin, ptr addrspace(1) %origin.address, align 4
  %direction.address = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %lane, i32 13
  store <3 x float> %direction, ptr addrspace(1) %direction.address, align 4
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
