; Waves count in the order of their creation, although the older ones come later.
; The index is 4; RDNA has another form of it.
;> only("gfx7", "gfx8", "gfx900", "gfx906", "gfx908", "gfx90c")
;> waves = 3 * 128 // wave_size
;> amounts, out = random(i32, waves, 1, 100), zeros(waves, i32)
;> launch("add", amounts, out, i32(wave_size), groups=3, size=128)
;> expect(out, np.cumsum(amounts) - amounts)
;> launch("swap", amounts, out, i32(wave_size), groups=3, size=128)
;> expect(out, [0, *amounts[:-1]])

define amdgpu_kernel void @add(ptr addrspace(1) %amounts, ptr addrspace(1) %out, i32 %lanes) {
  %wave = call i32 @wave_number(i32 %lanes)
  %from = getelementptr i32, ptr addrspace(1) %amounts, i32 %wave
  %amount = load i32, ptr addrspace(1) %from
  %old = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) null, i32 %amount, i32 0, i32 0, i1 false, i32 4, i1 true, i1 true)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %wave
  store i32 %old, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @swap(ptr addrspace(1) %amounts, ptr addrspace(1) %out, i32 %lanes) {
  %wave = call i32 @wave_number(i32 %lanes)
  %from = getelementptr i32, ptr addrspace(1) %amounts, i32 %wave
  %amount = load i32, ptr addrspace(1) %from
  %old = call i32 @llvm.amdgcn.ds.ordered.swap(ptr addrspace(2) null, i32 %amount, i32 0, i32 0, i1 false, i32 4, i1 true, i1 true)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %wave
  store i32 %old, ptr addrspace(1) %to
  ret void
}

; The first wave of each workgroup gives up its turn.
define internal i32 @wave_number(i32 %lanes) convergent alwaysinline {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is_first = icmp ult i32 %lane, %lanes
  br i1 %is_first, label %sleep, label %done

sleep:
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %done

done:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = shl i32 %group, 7
  %item = add i32 %start, %lane
  %wave = udiv i32 %item, %lanes
  ret i32 %wave
}
