; Some chips index registers with a uniform index, and select with a divergent one.
;> x = random(u32, 64 * 24)
;> for kernel, size, type in (("words", 12, u32), ("pairs", 12, u64)):
;>     rows = x.view(type)[: 64 * size].reshape(64, size)
;>     for index, spread in ((0, 0), (7, 0), (11, 0), (0, 7), (4, 7)):
;>         at = index + (arange(64) & spread)
;>         changed, picked = zeros(64 * size, type), zeros(64, type)
;>         launch(kernel + ("_divergent" if spread else ""), x, changed, picked, i32(index))
;>         wanted = rows.copy()
;>         wanted[arange(64), at] = 0x12345678
;>         expect(changed, wanted.ravel())
;>         expect(picked, rows[arange(64), at])

define internal void @words_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) alwaysinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [12 x i32], ptr addrspace(1) %x, i32 %id
  %row = load <12 x i32>, ptr addrspace(1) %from, align 4
  %new = insertelement <12 x i32> %row, i32 305419896, i32 %index
  %old = extractelement <12 x i32> %row, i32 %index
  %to = getelementptr [12 x i32], ptr addrspace(1) %changed, i32 %id
  store <12 x i32> %new, ptr addrspace(1) %to, align 4
  %own = getelementptr i32, ptr addrspace(1) %picked, i32 %id
  store i32 %old, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @words(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) {
  call void @words_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index)
  ret void
}

define amdgpu_kernel void @words_divergent(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %spread = and i32 %id, 7
  %at = add i32 %index, %spread
  call void @words_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %at)
  ret void
}

define internal void @pairs_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) alwaysinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [12 x i64], ptr addrspace(1) %x, i32 %id
  %row = load <12 x i64>, ptr addrspace(1) %from, align 4
  %new = insertelement <12 x i64> %row, i64 305419896, i32 %index
  %old = extractelement <12 x i64> %row, i32 %index
  %to = getelementptr [12 x i64], ptr addrspace(1) %changed, i32 %id
  store <12 x i64> %new, ptr addrspace(1) %to, align 4
  %own = getelementptr i64, ptr addrspace(1) %picked, i32 %id
  store i64 %old, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @pairs(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) {
  call void @pairs_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index)
  ret void
}

define amdgpu_kernel void @pairs_divergent(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %index) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %spread = and i32 %id, 7
  %at = add i32 %index, %spread
  call void @pairs_at(ptr addrspace(1) %x, ptr addrspace(1) %changed, ptr addrspace(1) %picked, i32 %at)
  ret void
}
